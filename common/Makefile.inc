noinst_LIBRARIES += common/libcommon.a
common_libcommon_a_SOURCES = \
	common/activity.c common/activity.h \
	common/analysis.h \
	common/error.c common/error.h \
	common/facts.c common/facts.h \
	common/files.c common/files.h \
	common/hash.h \
	common/heap_format.h \
	common/process.c common/process.h \
	common/figures.h \
	common/nearest.c common/nearest.h \
	common/nodeset.c common/nodeset.h \
	common/printable.c common/printable.h \
	common/quantity.c common/quantity.h \
	common/rankset.c common/rankset.h \
	common/raw.c common/raw.h common/raw_format.h common/raw_parse.c common/raw_steering.h \
	common/regions.h \
	common/spec.c common/spec.h \
	common/task.c common/task.h \
	common/util.h

noinst_LIBRARIES += job/libarchive.a
job_libarchive_a_SOURCES = \
	job/archive.c job/archive.h \
	job/archive_format.c job/archive_format.h \
	job/archive_read.c \
	job/readers.c job/readers.h

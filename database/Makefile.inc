noinst_LIBRARIES += database/libdatabase.a
database_libdatabase_a_SOURCES = \
	database/additions.c database/additions.h \
	database/background.h \
	database/builder.c database/builder.h \
	database/check.c database/check.h \
	database/chunk.c database/chunk.h \
	database/hdf.c database/hdf.h \
	database/intern.c database/intern.h \
	database/memory.c database/memory.h \
	database/profile.h \
	database/reader.c database/reader.h \
	database/ready.c database/ready.h \
	database/rollup.c database/rollup.h \
	database/schema.c database/schema.h \
	database/sink.c database/sink.h \
	database/spread.c database/spread.h \
	database/table_reader.c database/table_reader.h \
	database/table_writer.c database/table_writer.h \
	database/tally.c database/tally.h \
	database/writer.c database/writer.h
database_libdatabase_a_CPPFLAGS = $(AM_CPPFLAGS) $(HDF5_CFLAGS)
database_libdatabase_a_CFLAGS = $(AM_CFLAGS) -ftree-vectorize
LINT_CPPFLAGS += $(HDF5_CFLAGS)

loadable_PROGRAMS += collector/io/librankprof-io.so
collector_io_librankprof_io_so_SOURCES = $(PROBE_BASE) \
	common/activity.c common/io_ledgers.h \
	collector/io/call.c collector/io/call.h \
	collector/io/descriptors.c collector/io/descriptors.h \
	collector/io/files.c collector/io/files.h \
	collector/io/heavy.c collector/io/heavy.h \
	collector/io/io.c \
	collector/io/mpi_role.c collector/io/mpi_role.h \
	collector/io/names.c collector/io/names.h \
	collector/io/places.c collector/io/places.h \
	collector/io/streams.c collector/io/streams.h \
	collector/io/symbols.c collector/io/symbols.h \
	collector/io/wrap_aio.c \
	collector/io/wrap_data.c \
	collector/io/wrap_descriptors.c \
	collector/io/wrap_formats.c \
	collector/io/wrap_metadata.c \
	collector/io/wrap_stdio.c \
	collector/io/wrap.h
collector_io_librankprof_io_so_SHORTNAME = io
collector_io_librankprof_io_so_CFLAGS = $(VERSIONED_CFLAGS) -fno-plt
collector_io_librankprof_io_so_LDFLAGS = $(VERSIONED_PROBE_LINK)
collector_io_librankprof_io_so_LDADD = $(PROBE_LIBS)
collector_io_librankprof_io_so_DEPENDENCIES = collector/librankprof.so collector/versions.map

loadable_PROGRAMS += collector/io/librankprof-io.so
collector_io_librankprof_io_so_SOURCES = $(PROBE_BASE) \
	collector/io/io.c
collector_io_librankprof_io_so_SHORTNAME = io
collector_io_librankprof_io_so_CFLAGS = $(COLLECTOR_CFLAGS)
collector_io_librankprof_io_so_LDFLAGS = $(PROBE_LINK)
collector_io_librankprof_io_so_LDADD = $(PROBE_LIBS)
collector_io_librankprof_io_so_DEPENDENCIES = collector/librankprof.so

loadable_PROGRAMS += collector/memory/librankprof-memory.so
collector_memory_librankprof_memory_so_SOURCES = $(PROBE_BASE) \
	collector/memory/memory.c
collector_memory_librankprof_memory_so_SHORTNAME = memory
collector_memory_librankprof_memory_so_CFLAGS = $(COLLECTOR_CFLAGS)
collector_memory_librankprof_memory_so_LDFLAGS = $(PROBE_LINK)
collector_memory_librankprof_memory_so_LDADD = $(PROBE_LIBS)
collector_memory_librankprof_memory_so_DEPENDENCIES = collector/librankprof.so

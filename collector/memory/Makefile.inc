loadable_PROGRAMS += collector/memory/librankprof-memory.so
collector_memory_librankprof_memory_so_SOURCES = $(PROBE_BASE) \
	collector/memory/binding.c collector/memory/binding.h \
	collector/memory/blocks.c collector/memory/blocks.h \
	collector/memory/early.c collector/memory/early.h \
	collector/memory/functions.h \
	collector/memory/heap.c collector/memory/heap.h \
	collector/memory/lock.h \
	collector/memory/memory.c collector/memory/memory.h \
	collector/memory/resident.c collector/memory/resident.h \
	collector/memory/sampler.c collector/memory/sampler.h \
	collector/memory/timeline.c collector/memory/timeline.h \
	collector/memory/wrappers.c
collector_memory_librankprof_memory_so_SHORTNAME = memory
collector_memory_librankprof_memory_so_CFLAGS = $(COLLECTOR_CFLAGS)
collector_memory_librankprof_memory_so_LDFLAGS = $(PROBE_LINK)
collector_memory_librankprof_memory_so_LDADD = $(PROBE_LIBS)
collector_memory_librankprof_memory_so_DEPENDENCIES = collector/librankprof.so

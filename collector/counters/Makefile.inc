loadable_PROGRAMS += collector/counters/librankprof-counters.so
collector_counters_librankprof_counters_so_SOURCES = $(PROBE_BASE) \
	$(EVENT_PROBE_BASE) \
	collector/counters/counters.c \
	collector/counters/gauge.c collector/counters/gauge.h \
	collector/counters/other_thread.c collector/counters/other_thread.h \
	collector/counters/tally.h
collector_counters_librankprof_counters_so_SHORTNAME = counters
collector_counters_librankprof_counters_so_CFLAGS = $(COLLECTOR_CFLAGS)
collector_counters_librankprof_counters_so_LDFLAGS = $(PROBE_LINK)
collector_counters_librankprof_counters_so_LDADD = $(PROBE_LIBS)
collector_counters_librankprof_counters_so_DEPENDENCIES = collector/librankprof.so

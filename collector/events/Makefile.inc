loadable_PROGRAMS += collector/events/librankprof-events.so
collector_events_librankprof_events_so_SOURCES = $(PROBE_BASE) \
	collector/events/events.c
collector_events_librankprof_events_so_SHORTNAME = events
collector_events_librankprof_events_so_CFLAGS = $(COLLECTOR_CFLAGS)
collector_events_librankprof_events_so_LDFLAGS = $(PROBE_LINK)
collector_events_librankprof_events_so_LDADD = $(PROBE_LIBS)
collector_events_librankprof_events_so_DEPENDENCIES = collector/librankprof.so

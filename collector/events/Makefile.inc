# The counters probe has these too.
EVENT_PROBE_BASE = \
	collector/events/mapped_event.c collector/events/mapped_event.h \
	collector/events/plan.c collector/events/plan.h \
	collector/events/reading.h

loadable_PROGRAMS += collector/events/librankprof-events.so
collector_events_librankprof_events_so_SOURCES = $(PROBE_BASE) \
	$(EVENT_PROBE_BASE) \
	collector/events/events.c \
	collector/events/pace.h \
	collector/events/stream.c collector/events/stream.h
collector_events_librankprof_events_so_SHORTNAME = events
collector_events_librankprof_events_so_CFLAGS = $(COLLECTOR_CFLAGS)
collector_events_librankprof_events_so_LDFLAGS = $(PROBE_LINK)
collector_events_librankprof_events_so_LDADD = $(PROBE_LIBS)
collector_events_librankprof_events_so_DEPENDENCIES = collector/librankprof.so

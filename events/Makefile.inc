common_libcommon_a_SOURCES += \
	common/event_code.h \
	common/event_list.c common/event_list.h \
	common/event_plan.h \
	common/formula.c common/formula.h \
	common/spec_events.c common/spec_events.h

noinst_LIBRARIES += events/libevents.a
events_libevents_a_SOURCES = \
	events/catalogue.c events/catalogue.h \
	events/event.c events/event.h \
	events/linear.c events/linear.h \
	events/list.c events/list.h \
	events/omissions.c events/omissions.h \
	events/papi.h \
	events/plan.c events/plan.h \
	events/start.c events/start.h

# A program of its own, so that PAPI is in neither the command nor a measured process.
loadable_PROGRAMS += events/rankprof-events
events_rankprof_events_SOURCES = events/main.c
events_rankprof_events_CFLAGS = $(AM_CFLAGS) $(PAPI_CFLAGS)
events_rankprof_events_LDADD = events/libevents.a common/libcommon.a -lm
if HAVE_PAPI
events_rankprof_events_SOURCES += events/papi.c
events_rankprof_events_LDADD += $(PAPI_LIBS)
else
events_rankprof_events_SOURCES += events/no_papi.c
endif
LINT_CPPFLAGS += $(PAPI_CFLAGS)

# The same as it is where configure finds no PAPI.
check_PROGRAMS += tests/analyses/events/without_papi
tests_analyses_events_without_papi_SOURCES = events/main.c events/no_papi.c
tests_analyses_events_without_papi_LDADD = events/libevents.a common/libcommon.a -lm

check_PROGRAMS += tests/analyses/counters/expand
tests_analyses_counters_expand_LDADD = policy/libpolicy.a common/libcommon.a $(CONFUSE_LIBS)

if HAVE_CMOCKA
check_PROGRAMS += tests/unit/events_test
tests_unit_events_test_LDADD = events/libevents.a $(tests_analyses_counters_expand_LDADD) $(CMOCKA_LIBS) -lm
endif

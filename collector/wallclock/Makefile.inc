loadable_PROGRAMS += collector/wallclock/librankprof-wallclock.so
collector_wallclock_librankprof_wallclock_so_SOURCES = $(PROBE_BASE) \
	collector/wallclock/wallclock.c
collector_wallclock_librankprof_wallclock_so_SHORTNAME = wallclock
collector_wallclock_librankprof_wallclock_so_CFLAGS = $(COLLECTOR_CFLAGS)
collector_wallclock_librankprof_wallclock_so_LDFLAGS = $(PROBE_LINK)
collector_wallclock_librankprof_wallclock_so_LDADD = $(PROBE_LIBS)
collector_wallclock_librankprof_wallclock_so_DEPENDENCIES = collector/librankprof.so

loadable_PROGRAMS += collector/wallclock/librankprof-wallclock.so
collector_wallclock_librankprof_wallclock_so_SOURCES = $(PROBE_BASE) \
	collector/wallclock/account.c collector/wallclock/account.h \
	collector/wallclock/forms.h \
	collector/wallclock/lives.c collector/wallclock/lives.h \
	collector/wallclock/wallclock.c \
	collector/wallclock/wrap.h \
	collector/wallclock/wrap_calls.c \
	collector/wallclock/wrap_processes.c \
	collector/wallclock/wrap_locks.c \
	collector/wallclock/wrap_stdio.c
collector_wallclock_librankprof_wallclock_so_SHORTNAME = wallclock
collector_wallclock_librankprof_wallclock_so_CFLAGS = $(VERSIONED_CFLAGS) -fno-plt
collector_wallclock_librankprof_wallclock_so_LDFLAGS = $(VERSIONED_PROBE_LINK)
collector_wallclock_librankprof_wallclock_so_LDADD = $(PROBE_LIBS)
collector_wallclock_librankprof_wallclock_so_DEPENDENCIES = collector/librankprof.so collector/versions.map

loadable_PROGRAMS += collector/openmp/librankprof-openmp.so
collector_openmp_librankprof_openmp_so_SOURCES = $(PROBE_BASE) \
	collector/openmp/arch.h \
	collector/openmp/choices.c collector/openmp/choices.h \
	collector/openmp/lap.h \
	collector/openmp/loaded.c collector/openmp/loaded.h \
	collector/openmp/lock_wait.c collector/openmp/lock_wait.h \
	collector/openmp/openmp.c \
	collector/openmp/runtime.c collector/openmp/runtime.h \
	collector/openmp/seat.c collector/openmp/seat.h \
	collector/openmp/team.c collector/openmp/team.h \
	collector/openmp/team_pool.c collector/openmp/team_pool.h \
	collector/openmp/wrap_locks.c collector/openmp/wrap_locks.h \
	collector/openmp/wrap_regions.c \
	collector/openmp/wrap_tasks.c \
	collector/openmp/wrap_waits.c
collector_openmp_librankprof_openmp_so_SHORTNAME = openmp
collector_openmp_librankprof_openmp_so_CFLAGS = $(COLLECTOR_CFLAGS)
collector_openmp_librankprof_openmp_so_LDFLAGS = $(PRELOAD_FLAGS) -Wl,-rpath,'$$ORIGIN' \
	-Wl,--version-script=$(srcdir)/collector/openmp/exports.map
collector_openmp_librankprof_openmp_so_LDADD = $(PROBE_LIBS)
collector_openmp_librankprof_openmp_so_DEPENDENCIES = collector/librankprof.so collector/openmp/exports.map
EXTRA_DIST += collector/openmp/exports.map

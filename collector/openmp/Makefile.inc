loadable_PROGRAMS += collector/openmp/librankprof-openmp.so
collector_openmp_librankprof_openmp_so_SOURCES = $(PROBE_BASE) \
	collector/openmp/openmp.c
collector_openmp_librankprof_openmp_so_SHORTNAME = openmp
collector_openmp_librankprof_openmp_so_CFLAGS = $(COLLECTOR_CFLAGS)
collector_openmp_librankprof_openmp_so_LDFLAGS = $(PROBE_LINK)
collector_openmp_librankprof_openmp_so_LDADD = $(PROBE_LIBS)
collector_openmp_librankprof_openmp_so_DEPENDENCIES = collector/librankprof.so

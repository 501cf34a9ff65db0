loadable_PROGRAMS += collector/mpi/librankprof-mpi.so
collector_mpi_librankprof_mpi_so_SOURCES = $(PROBE_BASE) \
	collector/mpi/mpi.c
collector_mpi_librankprof_mpi_so_SHORTNAME = mpi
collector_mpi_librankprof_mpi_so_CFLAGS = $(COLLECTOR_CFLAGS)
collector_mpi_librankprof_mpi_so_LDFLAGS = $(PROBE_LINK)
collector_mpi_librankprof_mpi_so_LDADD = $(PROBE_LIBS)
collector_mpi_librankprof_mpi_so_DEPENDENCIES = collector/librankprof.so

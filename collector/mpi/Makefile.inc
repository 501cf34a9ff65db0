loadable_PROGRAMS += collector/mpi/librankprof-mpi.so
collector_mpi_librankprof_mpi_so_SOURCES = $(PROBE_BASE) \
	collector/mpi/binding.c collector/mpi/binding.h \
	collector/mpi/books.c collector/mpi/books.h \
	collector/mpi/call.h \
	collector/mpi/collectives.c \
	collector/mpi/completion.c collector/mpi/completion.h \
	collector/mpi/functions.h \
	collector/mpi/intercept.h \
	collector/mpi/library.c collector/mpi/library.h \
	collector/mpi/lock.h \
	collector/mpi/mpi.c \
	collector/mpi/operation.c collector/mpi/operation.h \
	collector/mpi/peers.c collector/mpi/peers.h \
	collector/mpi/repeats.h \
	collector/mpi/requests.c collector/mpi/requests.h \
	collector/mpi/symbols.c collector/mpi/symbols.h \
	collector/mpi/waiting.c collector/mpi/waiting.h \
	collector/mpi/wrappers.c
collector_mpi_librankprof_mpi_so_SHORTNAME = mpi
collector_mpi_librankprof_mpi_so_CFLAGS = $(COLLECTOR_CFLAGS)
collector_mpi_librankprof_mpi_so_LDFLAGS = $(PROBE_LINK)
collector_mpi_librankprof_mpi_so_LDADD = $(PROBE_LIBS)
collector_mpi_librankprof_mpi_so_DEPENDENCIES = collector/librankprof.so

report_libreport_a_SOURCES += \
	report/analyses/mpi/blame.c \
	report/analyses/mpi/find_tiny_messages.c \
	report/analyses/mpi/find_waiting.c \
	report/analyses/mpi/mpi.c \
	report/analyses/mpi/mpi.h \
	report/analyses/mpi/sites.c \
	report/analyses/mpi/view_functions.c \
	report/analyses/mpi/view_peers.c \
	report/analyses/mpi/view_sites.c \
	report/analyses/mpi/view_sizes.c

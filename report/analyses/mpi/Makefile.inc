report_libreport_a_SOURCES += \
	report/analyses/mpi/mpi.c

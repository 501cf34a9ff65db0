report_libreport_a_SOURCES += \
	report/analyses/openmp/openmp.c

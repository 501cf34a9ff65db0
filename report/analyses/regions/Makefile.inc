report_libreport_a_SOURCES += \
	report/analyses/regions/regions.c

report_libreport_a_SOURCES += \
	report/analyses/counters/counters.c

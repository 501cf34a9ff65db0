report_libreport_a_SOURCES += \
	report/analyses/wallclock/wallclock.c

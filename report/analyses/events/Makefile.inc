report_libreport_a_SOURCES += \
	report/analyses/events/events.c

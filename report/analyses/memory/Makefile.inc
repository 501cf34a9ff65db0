report_libreport_a_SOURCES += \
	report/analyses/memory/memory.c

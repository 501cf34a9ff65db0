report_libreport_a_SOURCES += \
	report/analyses/io/io.c

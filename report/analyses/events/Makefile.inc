report_libreport_a_SOURCES += \
	report/analyses/events/events.c \
	report/analyses/events/events.h \
	report/analyses/events/view.c

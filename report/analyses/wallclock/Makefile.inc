report_libreport_a_SOURCES += \
	report/analyses/wallclock/hung.c \
	report/analyses/wallclock/stall.c report/analyses/wallclock/stall.h \
	report/analyses/wallclock/waits.c report/analyses/wallclock/waits.h \
	report/analyses/wallclock/waits_view.c \
	report/analyses/wallclock/wallclock.c

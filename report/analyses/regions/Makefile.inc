report_libreport_a_SOURCES += \
	report/analyses/regions/regions.c report/analyses/regions/regions.h \
	report/analyses/regions/totals.c \
	report/analyses/regions/view.c

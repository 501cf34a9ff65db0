report_libreport_a_SOURCES += \
	report/analyses/counters/branch_misses.c \
	report/analyses/counters/cache_misses.c \
	report/analyses/counters/counters.c \
	report/analyses/counters/counters.h \
	report/analyses/counters/counts.c \
	report/analyses/counters/counts.h \
	report/analyses/counters/little_vectorisation.c \
	report/analyses/counters/low_ipc.c \
	report/analyses/counters/page_faults.c \
	report/analyses/counters/view_members.c \
	report/analyses/counters/view_totals.c

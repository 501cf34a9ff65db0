report_libreport_a_SOURCES += \
	report/analyses/memory/churn.c \
	report/analyses/memory/holders.c report/analyses/memory/holders.h \
	report/analyses/memory/leak.c \
	report/analyses/memory/memory.c report/analyses/memory/memory.h \
	report/analyses/memory/memory_view.c \
	report/analyses/memory/resident_view.c

report_libreport_a_SOURCES += \
	report/analyses/openmp/lock_contention.c \
	report/analyses/openmp/lock_sites.c report/analyses/openmp/lock_sites.h \
	report/analyses/openmp/locks_view.c \
	report/analyses/openmp/omp_imbalance.c \
	report/analyses/openmp/omp_serial.c \
	report/analyses/openmp/omp_small_regions.c \
	report/analyses/openmp/openmp.c report/analyses/openmp/openmp.h \
	report/analyses/openmp/openmp_view.c \
	report/analyses/openmp/parallel_regions.c report/analyses/openmp/parallel_regions.h \
	report/analyses/openmp/place.c report/analyses/openmp/place.h

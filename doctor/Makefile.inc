noinst_LIBRARIES += doctor/libdoctor.a
doctor_libdoctor_a_SOURCES = \
	doctor/checkup.c doctor/checkup.h \
	doctor/checks.h \
	doctor/installation.c \
	doctor/nodes.c doctor/nodes.h \
	doctor/pbs.c \
	doctor/plugstack.c doctor/plugstack.h \
	doctor/sampling.c \
	doctor/slurm.c \
	doctor/storage.c

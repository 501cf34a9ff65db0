# The programs that only run in one test are built by that test.
check_PROGRAMS += tests/collector/raw_summary tests/collector/hazards/hazards tests/collector/hazards/alpha.so \
	tests/collector/hazards/beta.so tests/collector/programs/phases
tests_collector_raw_summary_LDADD = common/libcommon.a
tests_collector_programs_phases_LDFLAGS = -pthread

tests_collector_hazards_hazards_SOURCES = \
	tests/collector/hazards/descriptors.c \
	tests/collector/hazards/loading.c \
	tests/collector/hazards/locks.c \
	tests/collector/hazards/main.c \
	tests/collector/hazards/processes.c \
	tests/collector/hazards/signals.c \
	tests/collector/hazards/sleeps.c \
	tests/collector/hazards/stacks.c \
	tests/collector/hazards/unwinding.c
tests_collector_hazards_hazards_LDFLAGS = -pthread -Wl,-z,now,-rpath,'$$ORIGIN'
tests_collector_hazards_hazards_LDADD = -ldl

tests_collector_hazards_alpha_so_SOURCES = tests/collector/programs/plugin.c
tests_collector_hazards_alpha_so_LDFLAGS = -shared
tests_collector_hazards_beta_so_SOURCES = tests/collector/programs/plugin.c
tests_collector_hazards_beta_so_CPPFLAGS = $(AM_CPPFLAGS) -DWORK=beta_work -DFRAME=96
tests_collector_hazards_beta_so_LDFLAGS = -shared

LINT_CPPFLAGS += $$(pkg-config --cflags ompi-c)

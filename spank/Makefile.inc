if HAVE_SLURM
loadable_PROGRAMS += spank/spank_rankprof.so
spank_spank_rankprof_so_SOURCES = \
	spank/client.c \
	spank/controller.c spank/controller.h \
	spank/epilog.c \
	spank/output.c spank/output.h \
	spank/plugin.c spank/plugin.h \
	spank/redirect.c spank/redirect.h \
	spank/request.c spank/request.h \
	spank/step.c
# From 26.05, calls take a plain job id only with SLURM_BACKWARD_COMPAT.
spank_spank_rankprof_so_CPPFLAGS = $(AM_CPPFLAGS) $(SLURM_CPPFLAGS) -DSLURM_BACKWARD_COMPAT
# Slurm's functions come from the process that loads the plugin, and not all processes have all of
# them, so they are bound lazily. The client's getopt_long leads here until it exits.
spank_spank_rankprof_so_LDFLAGS = -shared -Wl,--gc-sections,--as-needed,-z,relro,-z,lazy,-z,nodelete
spank_spank_rankprof_so_LDADD = policy/libpolicy.a common/libcommon.a $(CONFUSE_LIBS) -ldl
LINT_CPPFLAGS += $(SLURM_CPPFLAGS)
endif

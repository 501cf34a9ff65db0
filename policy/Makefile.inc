noinst_LIBRARIES += policy/libpolicy.a
policy_libpolicy_a_SOURCES = \
	policy/conf.c policy/conf.h \
	policy/counters.c policy/counters.h \
	policy/counters_syntax.c policy/counters_syntax.h \
	policy/decide.c policy/decide.h \
	policy/names.c policy/names.h \
	policy/policy.c policy/policy.h \
	policy/presets.c policy/presets.h \
	policy/results.c policy/results.h \
	policy/rules.c policy/rules.h \
	policy/trust.c policy/trust.h \
	policy/values.c policy/values.h
policy_libpolicy_a_CPPFLAGS = $(AM_CPPFLAGS) $(CONFUSE_CFLAGS)
LINT_CPPFLAGS += $(CONFUSE_CFLAGS)

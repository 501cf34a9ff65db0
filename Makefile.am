# Each folder lists its own targets in its Makefile.inc, and its dependencies in its configure.m4.

AM_CPPFLAGS = -D_GNU_SOURCE -include config.h -I$(top_srcdir) --embed-dir=. \
	-DBINDIR='"$(bindir)"' -DPKGLIBDIR='"$(pkglibdir)"' -DSYSCONFDIR='"$(sysconfdir)"'
AM_CFLAGS = -std=gnu23 -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections \
	-Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes $(WERROR)
AM_LDFLAGS = -Wl,--gc-sections,--as-needed,-z,relro,-z,now

# Shared objects that are loaded by path, so they need neither libtool nor a soname.
loadabledir = $(pkglibdir)
loadable_PROGRAMS =

bin_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES =
EXTRA_PROGRAMS =
EXTRA_DIST = docs examples scripts tests
BUILT_SOURCES =
CLEANFILES =

# The include paths of all folders' dependencies, for clang-tidy.
LINT_CPPFLAGS = $(CMOCKA_CFLAGS)

include common/Makefile.inc
include collector/Makefile.inc
include include/Makefile.inc
include database/Makefile.inc
include reducer/Makefile.inc
include report/Makefile.inc
include policy/Makefile.inc
include events/Makefile.inc
include job/Makefile.inc
include doctor/Makefile.inc
include cli/Makefile.inc
include pbs-hook/Makefile.inc
include etc/Makefile.inc
include spank/Makefile.inc
include bench/Makefile.inc
include tests/collector/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/reducer/Makefile.inc
include tests/unit/Makefile.inc
include tests/viewer/Makefile.inc

.PHONY: test-programs print-lint-flags
test-programs: $(check_PROGRAMS)

print-lint-flags:
	@printf '%s\n' -I. $(DEFS) $(AM_CPPFLAGS) $(LINT_CPPFLAGS)

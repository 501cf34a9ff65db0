# All that the signal handler can reach. tests/collector/shape.bats shows that it calls nothing else.
noinst_LIBRARIES += collector/libhandler.a
collector_libhandler_a_SOURCES = \
	collector/arch.h collector/arch_aarch64.h collector/arch_x86_64.h \
	collector/arena.c collector/arena.h \
	collector/bytes.c \
	collector/calls.c collector/calls.h \
	collector/gate.c collector/gate.h \
	collector/ledger.c collector/ledger.h \
	collector/meter.c collector/meter.h \
	collector/module_file.c collector/module_file.h \
	collector/modules.c collector/modules.h \
	collector/record.c collector/record.h \
	collector/region_names.c collector/region_names.h \
	collector/rule.c collector/rule.h \
	collector/signals.c collector/signals.h \
	collector/sites.c collector/sites.h \
	collector/steering.c collector/steering.h \
	collector/stopwatch.c collector/stopwatch.h \
	collector/sys.c collector/sys.h \
	collector/timers.c collector/timers.h \
	collector/unwind.c collector/unwind.h
collector_libhandler_a_CFLAGS = $(COLLECTOR_CFLAGS)

loadable_PROGRAMS += collector/librankprof.so
collector_librankprof_so_SOURCES = \
	collector/libunwind_load.c collector/libunwind_load.h \
	collector/namesakes.c \
	collector/next.c collector/next.h \
	collector/probes.c collector/probes.h \
	collector/process.c collector/process.h \
	collector/regions.c collector/regions.h \
	collector/signal_stack.c collector/signal_stack.h \
	collector/slots.c collector/slots.h \
	collector/spool.c collector/spool.h \
	collector/thread.c collector/thread.h \
	collector/totals.c collector/totals.h \
	collector/turns.c collector/turns.h \
	collector/wrap_api.c \
	collector/wrap_loader.c \
	collector/wrap_pcontrol.c \
	collector/wrap_sandbox.c \
	collector/wrap_signals.c \
	collector/wrap_sleeps.c \
	collector/wrap_threads.c collector/wrap_threads.h \
	collector/wrapper.h
collector_librankprof_so_CFLAGS = $(VERSIONED_CFLAGS)
collector_librankprof_so_LDFLAGS = $(VERSIONED_LINK) -Wl,-soname,librankprof.so
EXTRA_collector_librankprof_so_DEPENDENCIES = collector/versions.map
collector_librankprof_so_LDADD = collector/libhandler.a common/libcommon.a -ldl

PRELOAD_FLAGS = $(AM_LDFLAGS) -shared -pthread -Wl,-z,defs,-z,nodelete,-z,noexecstack
PRELOAD_LINK = $(PRELOAD_FLAGS) -Wl,--version-script=$(srcdir)/collector/exports.map
EXTRA_DIST += collector/exports.map collector/versions.map

# Every probe has these, and is linked with PROBE_LINK and PROBE_LIBS.
PROBE_BASE = collector/bytes.c collector/next.c collector/probe.c collector/probe.h
PROBE_LINK = $(PRELOAD_LINK) -Wl,-rpath,'$$ORIGIN'
PROBE_LIBS = collector/librankprof.so -ldl

# For a library whose wrappers are made with wrapper.h.
VERSIONED_CFLAGS = $(COLLECTOR_CFLAGS) -DHAS_VERSIONS
VERSIONED_LINK = $(PRELOAD_FLAGS) -Wl,--version-script=$(srcdir)/collector/versions.map
VERSIONED_PROBE_LINK = $(VERSIONED_LINK) -Wl,-rpath,'$$ORIGIN'

include collector/wallclock/Makefile.inc
include collector/counters/Makefile.inc
include collector/events/Makefile.inc
include collector/mpi/Makefile.inc
include collector/io/Makefile.inc
include collector/memory/Makefile.inc
include collector/openmp/Makefile.inc

COLLECTOR_CFLAGS = $(AM_CFLAGS) $(UNWIND_CFLAGS) -fasynchronous-unwind-tables -fno-strict-aliasing
LINT_CPPFLAGS += $(UNWIND_CFLAGS)

noinst_LIBRARIES += report/libreport.a
report_libreport_a_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) $(ZLIB_CFLAGS)
report_libreport_a_SHORTNAME = r
report_libreport_a_SOURCES = \
	report/analysed.h \
	report/analysis.c report/analysis.h \
	report/array.c report/array.h \
	report/array_memo.c report/array_memo.h \
	report/choice.c report/choice.h \
	report/diff/comparison.c report/diff/comparison.h \
	report/diff/judge.c \
	report/diff/match.c report/diff/match.h \
	report/diff/summary.c \
	report/diff/tables.c report/diff/tables.h \
	report/export/callgrind.c \
	report/export/export.c report/export/export.h \
	report/export/folded.c \
	report/export/pprof.c \
	report/export/protobuf.c report/export/protobuf.h \
	report/filters.c report/filters.h \
	report/findings/blocked.c \
	report/findings/finder.c report/findings/finder.h \
	report/findings/idle_cores.c \
	report/findings/imbalance.c \
	report/findings/io.c \
	report/findings/kernel.c \
	report/findings/memory.c \
	report/findings/mpi.c \
	report/findings/no_debug_info.c \
	report/findings/one_cause.c \
	report/findings/openmp.c \
	report/findings/serial.c \
	report/findings/shared_core.c \
	report/findings/silence.c \
	report/findings/slow_node.c \
	report/findings/uneven_threads.c \
	report/findings/unoptimised.c \
	report/format.c report/format.h \
	report/formats/csv.c \
	report/formats/gcc.c \
	report/formats/json.c \
	report/formats/text.c \
	report/formats/xml.c \
	report/hotspots.c report/hotspots.h \
	report/keys.c report/keys.h \
	report/ledger.c report/ledger.h \
	report/lines.c report/lines.h \
	report/markup.c report/markup.h \
	report/members.c report/members.h \
	report/metric.c report/metric.h \
	report/order.c report/order.h \
	report/page.c report/page.h \
	report/pauses.c report/pauses.h \
	report/pool.c report/pool.h \
	report/quality.c report/quality.h \
	report/redact.c report/redact.h \
	report/report.c report/report.h \
	report/scope.c report/scope.h \
	report/summary/summary.c report/summary/summary.h \
	report/summary/text.c \
	report/sums.c report/sums.h \
	report/table.c report/table.h \
	report/tree.c report/tree.h \
	report/tree_bottom_up.c \
	report/tree_outline.c \
	report/tree_top_down.c \
	report/units.c report/units.h \
	report/usage.c report/usage.h \
	report/view.c report/view.h \
	report/views/bottom_up.c \
	report/views/cores.c \
	report/views/functions.c \
	report/views/hotspots.c \
	report/views/imbalance.c \
	report/views/lines.c \
	report/views/nodes.c \
	report/views/ranks.c \
	report/views/source.c \
	report/views/steps.c \
	report/views/summary.c \
	report/views/threads.c \
	report/views/timeline.c \
	report/views/top_down.c \
	report/work.c report/work.h

include report/analyses/wallclock/Makefile.inc
include report/analyses/mpi/Makefile.inc
include report/analyses/io/Makefile.inc
include report/analyses/memory/Makefile.inc
include report/analyses/openmp/Makefile.inc
include report/analyses/counters/Makefile.inc
include report/analyses/events/Makefile.inc
include report/analyses/regions/Makefile.inc
include report/html/Makefile.inc

REPORT_LIBS = $(JANSSON_LIBS) $(ZLIB_LIBS) -lm
LINT_CPPFLAGS += $(JANSSON_CFLAGS) $(ZLIB_CFLAGS)

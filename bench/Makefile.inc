EXTRA_DIST += bench
EXTRA_PROGRAMS += bench/workload bench/floor.so
bench_workload_LDFLAGS = -pthread
bench_workload_LDADD = -ldl
bench_floor_so_SOURCES = bench/floor.c collector/sys.c collector/timers.c
bench_floor_so_LDFLAGS = $(AM_LDFLAGS) -shared

# Each part is a target of its own. They take turns, as each needs the machine to itself.
BENCH_PARTS = bench-collector

.PHONY: bench bench-collector
bench:
	for part in $(BENCH_PARTS); do $(MAKE) $$part || exit; done

bench-collector: all bench/workload bench/floor.so
	python3 $(srcdir)/bench/collector.py . $(ONLY)

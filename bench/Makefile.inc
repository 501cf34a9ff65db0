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

BENCH_PARTS += bench-analyses
.PHONY: bench-analyses
bench-analyses: install
	OMPI_CC="$(CC)" python3 $(srcdir)/bench/analyses.py . $(bindir) $(ONLY)

EXTRA_PROGRAMS += bench/multiply
bench_multiply_SOURCES = bench/multiply.c tests/reducer/raw_writer.c
bench_multiply_LDADD = database/libdatabase.a common/libcommon.a
BENCH_PARTS += bench-reducer
.PHONY: bench-reducer
bench-reducer: all bench/multiply tests/reducer/stage
	python3 $(srcdir)/bench/reducer.py . $(bindir) $(ONLY)

BENCH_PARTS += bench-jobs
.PHONY: bench-jobs
bench-jobs: all
	python3 $(srcdir)/bench/jobs.py .

BENCH_PARTS += bench-slurm
.PHONY: bench-slurm
bench-slurm: install
	python3 $(srcdir)/bench/slurm.py .

BENCH_PARTS += bench-viewer
.PHONY: bench-viewer
bench-viewer: all tests/viewer/make_profile
	$(srcdir)/scripts/install-node-tools
	node $(srcdir)/bench/viewer.js .

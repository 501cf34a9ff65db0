# `make fuzz` runs each target under libFuzzer, ASan and UBSan, and keeps its corpus in the build folder.
FUZZ_SECONDS = 60

.PHONY: fuzz
fuzz: all
	mkdir -p fuzz/raw_fuzz.corpus
	RANKPROF_SPOOL=fuzz/raw_fuzz.corpus RANKPROF_TASK=seed:0:1 RANKPROF_BUDGET=32768 \
		LD_PRELOAD=$(abs_builddir)/collector/io/librankprof-io.so:$(abs_builddir)/collector/librankprof.so sh -c 'seq 300000 | sort -r | cksum'
	for source in $(srcdir)/tests/fuzz/*_fuzz.c; do \
		target=fuzz/$$(basename $$source .c); mkdir -p $$target.corpus; \
		clang-22 -std=gnu23 -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -I. $(AM_CPPFLAGS) \
			-o $$target $$source $(srcdir)/common/*.c && \
		$$target -max_total_time=$(FUZZ_SECONDS) -verbosity=0 -print_final_stats=1 -artifact_prefix=fuzz/ \
			$$target.corpus || exit; \
	done

#!/usr/bin/env bats
# Runtimes with rules of their own. Each runs unprofiled, at the default rate and at the highest.
load collector

# Nearly all time is sampled, and reaches the root.
WHOLE=('share("<unsampled>") < 0.1' 'share("<truncated>") < 0.02')

@test "Python with numpy and multiprocessing" {
    harmless 0 "$PYTHON" "$SOURCES/pool.py"
    profiles_show "${WHOLE[@]}" 'module_share("_multiarray_umath") > 0.1'
}

@test "a JVM" {
    javac -d . "$SOURCES/Busy.java"
    harmless 0 java Busy
    profiles_show 'share("<unsampled>") < 0.2' 'module_share("libjvm") > 0.05'
}

@test "Go with cgo" {
    GOCACHE=$BUILD/go-cache CGO_CFLAGS="-O2 -g -I$ROOT" go build -o cgo "$SOURCES/cgo.go"
    harmless 0 ./cgo
    profiles_show 'near(inclusive("marked_work"), 0.2)' 'share("<unsampled>") < 0.15' \
        'inclusive("main.main.func1") > 0'
}

@test "Fortran with OpenMP" {
    compile gfortran stencil stencil.f90 -fopenmp -fno-inline
    harmless 0 ./stencil
    profiles_show "${WHOLE[@]}" 'share("grid::relax") > 0.7'
}

@test "C++ that throws, and leaves a thread by pthread_exit" {
    compile g++ throws throws.cpp -std=gnu++23 -pthread
    harmless 0 ./throws
    profiles_show "${WHOLE[@]}" 'near(inclusive("marked_work"), 0.2)' 'inclusive("__cxa_throw") > 0.05'
}

@test "bash pipelines, traps and background jobs" {
    # shellcheck disable=SC2016 # the profiled shell expands it
    harmless 4 bash -c 'trap "echo caught" USR1; seq 1200000 | sort -r | gzip | md5sum & wait; kill -USR1 $$
        yes | head -1; echo "${PIPESTATUS[@]}"; trap; for i in {1..50}; do x=$(echo "$i"); done; exit 4'
    profiles_show 'module_share("gzip") > 0.05' 'share("<truncated>") < 0.02'
}

@test "make -j" {
    printf 'all: a b c d e f g h i j\n\t@echo made\n%%:\n\t@gcc -O2 -I%s -D_GNU_SOURCE -S -o /dev/null %s\n' \
        "$ROOT" "$SOURCES/phases.c" >Makefile
    harmless 0 make -r -j4
    profiles_show 'module_share("cc1") > 0.5' 'share("<truncated>") < 0.02'
}

@test "hpcc on two ranks" {
    sed 's/^1000  *Ns/300 Ns/; s/^2  *Ps/1 Ps/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    # shellcheck disable=SC2016 # the profiled shell expands it
    harmless 0 sh -c 'cd "$(mktemp -dp .)" && cp ../hpccinf.txt . &&
        TMPDIR=$PWD mpirun.openmpi -n 2 --bind-to none --mca mpi_yield_when_idle 1 hpcc && grep ^Success= hpccoutf.txt'
    grep -x Success=1 plain
    profiles_show 'share("<truncated>") < 0.02' 'share("__libc_start_main") > 0.8'
}

@test "jemalloc, with its background threads" {
    export MALLOC_CONF=background_thread:true
    # shellcheck disable=SC2016 # the profiled shell expands it
    harmless 0 sh -c 'LD_PRELOAD="libjemalloc.so.2 $LD_PRELOAD" exec "$0" in_malloc' "$HAZARDS"
    profiles_show "${WHOLE[@]}" 'near(inclusive("marked_work"), 0.2)' 'module_share("libjemalloc") > 0.05'
}

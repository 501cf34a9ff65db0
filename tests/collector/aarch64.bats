#!/usr/bin/env bats
# The collector cross-compiled for aarch64, under qemu-user.
# shellcheck disable=SC2034 # collector.bash reads RATES and LAUNCH
load collector

setup_file() {
    [[ $(uname -m) == x86_64 ]] || skip "the other tests run natively here"
    export ARM=$BUILD/aarch64
    "$ROOT/scripts/aarch64-libraries" "$ARM"
    cd "$BATS_FILE_TMPDIR" || return
    # Debian's cross GCC is too old for C23.
    cross=(clang-22 --target=aarch64-linux-gnu -O2 -g -std=gnu23 -Wall -Wextra -Werror -D_GNU_SOURCE -I"$ROOT"
        -pthread -fPIC -fvisibility=hidden -fno-strict-aliasing -DPKGLIBDIR='""')
    "${cross[@]}" -o hazards "$ROOT"/tests/collector/hazards/*.c -Wl,-z,now &
    "${cross[@]}" -shared -o alpha.so "$SOURCES/plugin.c"
    "${cross[@]}" -shared -o beta.so "$SOURCES/plugin.c" -DWORK=beta_work -DFRAME=96
    "${cross[@]}" -shared -o librankprof.so -I"$ARM/usr/include/aarch64-linux-gnu" -Wl,-z,defs,-z,now \
        -Wl,-soname,librankprof.so "$ROOT"/collector/*.c "$ROOT"/common/{activity,error,rankset,task}.c
    wait $!
}

# emulated NAME [ARGUMENT...]
emulated() {
    RATES=(200)
    run -0 rankprof run --profile=quiet -o rate-200 env -u LD_PRELOAD qemu-aarch64 -L /usr/aarch64-linux-gnu \
        -E LD_LIBRARY_PATH="$ARM/usr/lib/aarch64-linux-gnu:$ARM/lib/aarch64-linux-gnu" \
        -E LD_PRELOAD="$BATS_FILE_TMPDIR/librankprof.so" "$BATS_FILE_TMPDIR/hazards" "$@"
    [[ ${lines[-1]} == "done" ]]
    profiles_show 'near(inclusive("marked_work") or inclusive("alpha_work"), 0.2)'
}

@test "aarch64: huge, realigned and dynamic frames, under libc" {
    emulated odd_frames
    profiles_show 'near(inclusive("with_realigned_frame"), 0.2)' 'near(inclusive("_start"), 0.2)'
}

@test "aarch64: recursion 1,000 deep reaches the root" {
    emulated recursion 1000
    profiles_show 'near(inclusive("_start"), 0.2)'
}

@test "aarch64: through the program's signal handler" {
    emulated in_signal_handler
    profiles_show 'near(inclusive("_start"), 0.2)'
}

@test "aarch64: threads reach their root" {
    emulated in_malloc
    profiles_show 'share("<truncated>") < 0.02'
}

@test "aarch64: generated code with a junk frame pointer" {
    emulated generated_code
    profiles_show 'near(inclusive("<truncated>"), 0.2)'
}

@test "aarch64: a table that points at junk" {
    emulated wrong_unwind_table
    profiles_show 'near(inclusive("junk_loop"), 0.2)' 'near(inclusive("main"), 0.2)'
}

@test "aarch64: a library replaced at its address" {
    emulated library_replaced
    profiles_show 'near(inclusive("beta_work"), 0.2)'
}

@test "aarch64: coroutine stacks" {
    emulated coroutines
    profiles_show 'near(inclusive("coroutine_body"), 0.2)'
}

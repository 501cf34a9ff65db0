/* The collector's writer against the reader, on seeded random samples. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "collector/arena.h"
#include "collector/module_file.h"
#include "collector/record.h"
#include "tests/fuzz/raw_checks.h"
#include "tests/unit/unit.h"

enum { DEPTH = 4, FAN = 4, PATHS = 256, WRITERS = 4, SAMPLES = 5000 };
#define START (UINT64_C(1800000000) * NS_PER_SECOND)

static _Atomic uint64_t expected[PATHS];
static uint64_t sample_spacing;
static bool owns_slot;

static void open_arena(size_t size)
{
    /* One mapping serves all tests, as the record of the program is made only once. */
    static void *mapping;
    static struct raw_file_header header;
    static size_t kept;
    if (!mapping) {
        mapping = mmap(nullptr, 1 << 22, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        assert_true(arena_attach(mapping, 1 << 22));
        *arena.header = (struct raw_file_header){.magic = RAW_MAGIC, .start = START};
        sys_page_size = getauxval(AT_PAGESZ);
        modules_init(getauxval(AT_PHDR));
        assert_true(modules_program());
        header = *arena.header;
        kept = sizeof header + header.allocated;
    }
    memset((char *)mapping + kept, 0, (1 << 22) - kept);
    *arena.header = header;
    assert_true(arena_attach(mapping, size));
    record_init(5000000);
    memset(expected, 0, sizeof expected);
    sample_spacing = 5000000;
    owns_slot = true;
}

static size_t used(void)
{
    return sizeof *arena.header + arena.header->allocated;
}

static void *write_samples(void *argument)
{
    unsigned seed = (unsigned)(size_t)argument;
    struct record_memo memo = {};
    struct call_path path = {.depth = DEPTH};
    for (uint64_t sample = 1; sample <= SAMPLES; sample++) {
        unsigned number = (unsigned)rand_r(&seed) % PATHS, weight = 1 + (unsigned)rand_r(&seed) % 9000000;
        for (unsigned depth = 0, rest = number; depth < DEPTH; depth++, rest /= FAN)
            path.frames[depth] = RAW_PATH_KEY(modules_program() / RAW_RECORD_ALIGNMENT, rest % FAN);
        record_sample(&memo, &arena.header->first_slot, owns_slot, &path, START + sample * sample_spacing,
                      weight);
        expected[number] += weight;
    }
    return nullptr;
}

static struct raw *read_back(void)
{
    struct error error;
    struct raw *raw = raw_parse(arena.header, used(), &error);
    if (!raw)
        fail_msg("%s", error.text);
    return raw;
}

/* Takes each value off what is expected of its path. Returns the time that has no path. */
static uint64_t subtract_values(const struct raw *raw)
{
    uint64_t truncated = 0;
    for (const struct raw_value *value = raw->values; value < raw->values + raw->value_count; value++) {
        if (raw->contexts[value->context].module == RAW_TRUNCATED) {
            truncated += value->cpu_time;
            continue;
        }
        uint64_t number = 0, unit = 1;
        for (uint32_t at = value->context; at != RAW_NO_PARENT; at = raw->contexts[at].parent, unit *= FAN)
            number += raw->contexts[at].address * unit;
        assert_int_equal(unit, PATHS);
        expected[number] -= value->cpu_time;
    }
    return truncated;
}

static void concurrent_writers_lose_nothing(void **)
{
    open_arena(1 << 22);
    owns_slot = false;
    pthread_t writers[WRITERS];
    for (size_t i = 0; i < WRITERS; i++)
        pthread_create(&writers[i], nullptr, write_samples, (void *)i);
    for (size_t i = 0; i < WRITERS; i++)
        pthread_join(writers[i], nullptr);
    struct raw *raw = read_back();
    assert_int_equal(raw->threads[0].samples, WRITERS * SAMPLES);
    assert_int_equal(raw->context_count, 4 + 16 + 64 + 256);
    assert_int_equal(subtract_values(raw), 0);
    for (size_t i = 0; i < PATHS; i++)
        assert_int_equal(expected[i], 0);
    raw_free(raw);
}

static void a_full_arena_keeps_the_total(void **)
{
    open_arena(4096);
    write_samples(nullptr);
    struct raw *raw = read_back();
    uint64_t truncated = subtract_values(raw), missing = 0;
    for (size_t i = 0; i < PATHS; i++)
        missing += expected[i];
    assert_true(truncated > 0 && raw->troubles == RAW_TROUBLE_BUDGET);
    assert_int_equal(truncated, missing);
    raw_free(raw);
}

static void a_week_takes_no_more_room_than_a_minute(void **)
{
    size_t sizes[2];
    for (size_t i = 0; i < 2; i++) {
        open_arena(1 << 22);
        sample_spacing = (i ? 7 * 86400 : 60) * NS_PER_SECOND / SAMPLES;
        write_samples(nullptr);
        sizes[i] = used();
    }
    assert_in_range(sizes[1], sizes[0] / 2, sizes[0]);
}

static void widening_keeps_each_sample_in_its_bin(void **)
{
    unsigned seed = 7;
    for (unsigned shift = RAW_MIN_SHIFT; shift < 50; shift++) {
        open_arena(1 << 22);
        uint64_t start = arena.header->start = START + (uint64_t)rand_r(&seed) * 1000003;
        uint64_t wanted[RAW_BINS] = {}, last = ((start >> shift) + RAW_BINS - 1) << shift;
        struct record_memo memo = {};
        struct call_path path = {.depth = 1, .frames = {RAW_PATH_KEY(RAW_OWNER_ANONYMOUS, 0)}};
        for (uint64_t now = start + 1; now <= last;
             now += now < last ? MIN((now - start) / 8 + 1, last - now) : 1) {
            record_sample(&memo, &arena.header->first_slot, true, &path, now + 1, 1);
            wanted[(now >> shift) - (start >> shift)]++;
        }
        struct raw *raw = read_back();
        assert_int_equal(raw->track_count, 1);
        assert_int_equal(raw->tracks->shift, shift);
        assert_memory_equal(raw->tracks->cpu_time, wanted, sizeof wanted);
        raw_free(raw);
    }
}

static void damage_is_refused_or_harmless(void **)
{
    open_arena(1 << 22);
    write_samples(nullptr);
    size_t size = used(), refused = 0;
    uint8_t *copy = malloc(size);
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        memcpy(copy, arena.header, size);
        for (int flips = 1 + rand_r(&seed) % 4; flips; flips--)
            copy[(size_t)rand_r(&seed) % (round % 2 ? size : 1024)] ^= 1 << rand_r(&seed) % 8;
        struct error error = {""};
        struct raw *raw = raw_parse(copy, round % 10 ? size : (size_t)rand_r(&seed) % size, &error);
        assert_true(raw ? raw_is_consistent(raw) : error.text[0] != '\0');
        refused += !raw;
        raw_free(raw);
    }
    assert_in_range(refused, 200, 1999);
    free(copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concurrent_writers_lose_nothing),
        cmocka_unit_test(a_full_arena_keeps_the_total),
        cmocka_unit_test(a_week_takes_no_more_room_than_a_minute),
        cmocka_unit_test(widening_keeps_each_sample_in_its_bin),
        cmocka_unit_test(damage_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

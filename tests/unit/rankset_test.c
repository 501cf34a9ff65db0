#include "common/rankset.h"

#include <stdlib.h>

#include "tests/unit/unit.h"

static void membership(void **)
{
    static const struct {
        const char *set;
        uint32_t rank;
        bool held;
    } cases[] = {
        {nullptr, 9, true},       {"", 9, true},           {"3", 3, true},          {"3", 30, false},
        {"0-3,7", 7, true},       {"0-3,7", 4, false},     {" 0 - 3 , 7", 2, true}, {"010", 10, true},
        {"0-1023/64", 128, true}, {"0-1023/64", 1, false}, {"1-9/4", 9, true},      {"0-64/64", 128, false},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_int_equal(rankset_contains(cases[i].set, cases[i].rank), cases[i].held);
}

static void mistakes_are_named(void **)
{
    static const char *const cases[][2] = {
        {"", "a rank is a number"},   {"-1", "a rank is a number"},
        {"1,", "a rank is a number"}, {"2147483648", "a rank is a number"},
        {"3-1", "low to high"},       {"0-9/0", "a stride"},
        {"1 2", "write ranks as"},    {"4/2", "write ranks as"},
    };
    struct error error;
    assert_int_equal(rankset_check("0-3, 7,8-2147483647/5", &error), 0);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        assert_int_equal(rankset_check(cases[i][0], &error), -1);
        assert_contains(error.text, cases[i][1]);
    }
}

static void a_formatted_set_holds_its_ranks_and_no_others(void **)
{
    unsigned seed = 1;
    for (int round = 0; round < 200; round++) {
        bool held[100] = {true};
        uint32_t ranks[100] = {};
        size_t count = 1;
        for (uint32_t rank = 1; rank < 100; rank++) {
            held[rank] = rand_r(&seed) % 3 != 0;
            if (held[rank])
                ranks[count++] = rank;
        }
        char text[400];
        rankset_format(text, sizeof text, ranks, count);
        for (uint32_t rank = 0; rank < 100; rank++)
            assert_int_equal(rankset_contains(text, rank), held[rank]);
    }
}

static void a_long_set_is_cut_visibly(void **)
{
    char text[10];
    rankset_format(text, sizeof text, (uint32_t[]){0, 1, 2, 5, 70, 90}, 6);
    assert_string_equal(text, "0-2,5...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(membership),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_formatted_set_holds_its_ranks_and_no_others),
        cmocka_unit_test(a_long_set_is_cut_visibly),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

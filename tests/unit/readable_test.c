#include "tests/unit/unit.h"

#include <stdlib.h>

#include "reducer/readable.h"

static void names_read_as_they_were_written(void **)
{
    static const struct {
        const char *symbol, *name;
        bool in_fortran;
    } cases[] = {
        {"solve", "solve", false},
        {"memcpy@@GLIBC_2.14", "memcpy", false},
        {"solve.cold", "solve", false},
        {"solve.constprop.0.isra.0", "solve", false},
        {"solve.llvm.123456", "solve", false},
        {"runtime.main", "runtime.main", false},
        {".omp_outlined.", ".omp_outlined.", false},
        {"solve._omp_fn.12", "solve._omp_fn.12", false},
        {"solve._omp_fn.1.cold", "solve._omp_fn.1", false},
        {"_ZN4grid5solveEid", "grid::solve(int, double)", false},
        {"_ZN4grid5solveEid.part.0", "grid::solve(int, double)", false},
        {"_Z5solvev._omp_fn.0", "solve()._omp_fn.0", false},
        {"_Z3maxIiET_S0_S0_", "max<int>(int, int)", false},
        {"_Znonsense", "_Znonsense", false},
        {"f", "f", false},
        {"__heat_flow_MOD_relax", "heat_flow::relax", false},
        {"__heat_MOD_relax._omp_fn.0", "heat::relax._omp_fn.0", true},
        {"heat_mp_relax_", "heat::relax", false},
        {"_QMheatPrelax", "heat::relax", false},
        {"_QPrelax", "relax", false},
        {"MAIN__", "MAIN", true},
        {"dgemm_", "dgemm", true},
        {"reset_", "reset_", false},
        {"", "", true},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        char *name = readable_name(cases[i].symbol, cases[i].in_fortran);
        assert_string_equal(name, cases[i].name);
        free(name);
    }
}

static void long_names_are_cut_and_stay_apart(void **)
{
    char symbol[3 * NAME_LIMIT] = {};
    memset(symbol, 'a', sizeof symbol - 1);
    char *first = readable_name(symbol, false);
    symbol[sizeof symbol - 2] = 'b';
    char *second = readable_name(symbol, false);
    assert_int_equal(strlen(first), NAME_LIMIT);
    assert_string_not_equal(first, second);
    free(first);
    free(second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_read_as_they_were_written),
        cmocka_unit_test(long_names_are_cut_and_stay_apart),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

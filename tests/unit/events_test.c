/* The arithmetic of events and counters, on made-up counts, and the policy's part in them. */
#include "tests/unit/policy_file.h"

#include <math.h>

#include "collector/counters/tally.h"
#include "collector/events/pace.h"
#include "common/formula.h"
#include "common/task.h"
#include "events/linear.h"
#include "policy/decide.h"

static double operand(void *, const char *name)
{
    static const struct {
        const char *name;
        double value;
    } known[] = {{"a", 12}, {"b", 4}, {"zero", 0}, {"L1-dcache-loads", 100}, {"X::Y:c=1", 7}};
    for (size_t i = 0; i < ARRAY_SIZE(known); i++)
        if (strcmp(name, known[i].name) == 0)
            return known[i].value;
    return NAN;
}

static void formulas_follow_the_usual_rules(void **)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"a + b * 2", 20}, {"(a + b) * 2", 32},
        {"a - b - 1", 7},  {"a / b / 3", 1},
        {"a-1", 11},       {"1-b/a*3", 0},
        {"-b * -2", 8},    {" 1e3 * 0.5 ", 500},
        {"[X::Y:c=1]", 7}, {"L1-dcache-loads/b", 25},
        {"a / zero", NAN}, {"0 * unknown", NAN},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct error error;
        double value = 0;
        if (formula_evaluate(cases[i].text, operand, nullptr, &value, &error) ||
            (isnan(cases[i].value) ? !isnan(value) : value != cases[i].value))
            fail_msg("%s gives %g", cases[i].text, value);
    }
}

static void presets_become_weighted_sums(void **)
{
    int weights[EVENT_TERMS_MAX];
    assert_true(linear_weights("DERIVED_POSTFIX", "N0|N1|2|*|+|N2|4|*|-|", 3, weights));
    assert_memory_equal(weights, ((int[]){1, 2, -4}), 3 * sizeof(int));
    assert_true(linear_weights("DERIVED_SUB", "", 3, weights));
    assert_memory_equal(weights, ((int[]){1, -1, -1}), 3 * sizeof(int));
    static const char *const no_sums[] = {"N0|N1|/|",     "N0|N1|*|", "N0|N0|*|N1|+|",
                                          "N0|2|/|N1|+|", "N0|#|*|",  "N0|N1|+|5|+|",
                                          "N0|N2|+|",     "N0|+|",    ""};
    for (size_t i = 0; i < ARRAY_SIZE(no_sums); i++)
        if (linear_weights("DERIVED_POSTFIX", no_sums[i], 2, weights))
            fail_msg("%s is taken for a sum", no_sums[i]);
    assert_false(linear_weights("DERIVED_PS", "", 2, weights));
}

static void multiplexed_counts_are_scaled(void **)
{
    constexpr uint64_t week = UINT64_C(604800) * NS_PER_SECOND;
    constexpr uint64_t huge = (UINT64_C(1) << 60) + 1;
    static const struct reading readings[] = {{huge, week, week}, {1000, 400, 100},           {50, 400, 200},
                                              {0, 400, 0},        {huge / 4, week, week / 2}, {7, 0, 0}};
    static const struct {
        struct plan_event event;
        uint64_t tally[TALLY_COLUMNS];
    } cases[] = {
        {{.term_count = 1, .terms = {{0, 1}}}, {huge, 800, 0}},
        {{.term_count = 1, .terms = {{1, 1}}}, {4000, 800, 600}},
        {{.term_count = 2, .terms = {{1, 1}, {2, 8}}}, {4800, 800, 600}},
        {{.term_count = 2, .terms = {{2, 1}, {1, -1}}}, {0, 800, 600}},
        {{.term_count = 2, .terms = {{1, 1}, {3, 1}}}, {0, 0, 0}},
        {{.term_count = 1, .terms = {{4, 1}}}, {huge / 4 * 2, 800, 400}},
        {{.term_count = 1, .terms = {{5, 1}}}, {7, 800, 0}},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        uint64_t tally[TALLY_COLUMNS];
        tally_event(&cases[i].event, readings, 800, tally);
        assert_memory_equal(tally, cases[i].tally, sizeof tally);
    }
}

/* Returns the samples in so many seconds of events that come `gap` nanoseconds apart. */
static uint64_t simulate(struct pace *pace, uint64_t *now, double gap, uint64_t asked, uint32_t max_rate,
                         double seconds)
{
    uint64_t samples = 0;
    for (uint64_t end = *now + (uint64_t)(seconds * 1e9); *now < end; samples++) {
        uint64_t period = pace->stretched ?: asked;
        *now += (uint64_t)((double)period * gap) + 1;
        pace_follow(pace, *now, 1, period, asked, max_rate);
    }
    return samples;
}

static void periods_stretch_to_the_highest_rate_and_come_back(void **)
{
    static const uint32_t rates[] = {10, 200, RATE_MAX};
    for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
        struct pace pace = {};
        uint64_t now = 0, rate = rates[i], samples = 0;
        assert_in_range(simulate(&pace, &now, 0.3, 1, rate, 20), 20 * rate / 5, 20 * rate);
        for (int phase = 0; phase < 100; phase++)
            samples += simulate(&pace, &now, phase % 2 ? 0.3 : 3, 1, rate, 0.2);
        assert_in_range(samples, 1, rate * (now - 20 * NS_PER_SECOND) / NS_PER_SECOND);
        pace.stretched = 64;
        simulate(&pace, &now, 1e9, 2, rate, 1e7);
        assert_int_equal(pace.stretched, 0);
        simulate(&pace, &now, 0.6e9 / (double)rate, 2, rate, 20);
        assert_int_equal(pace.stretched, 0);
    }
}

static const struct decision *decided(const char *site, const char *profile)
{
    static struct decision decision;
    struct policy *policy = policy_from(site);
    policy_decide(policy, nullptr, &(struct policy_job){.profile = profile}, &decision);
    policy_free(policy);
    return &decision;
}

static void the_sites_rules_hold_for_events(void **)
{
    assert_contains(decided("max_rate = 100", "cycles@f101")->message.text, "at most cycles@f100");
    assert_contains(decided("max_rate = 100", "WALLCLOCK@5000")->message.text, "at most rate=100");
    assert_int_equal(decided("max_rate = 100", "cycles@f100,page-faults@1")->spec.max_rate, 100);
    assert_contains(decided("analyses = {hotspots}", "cycles@9")->message.text, "this job 'events'");
    assert_contains(decided("analyses = {events}", "counters")->message.text, "this job 'counters'");
    assert_contains(decided("analyses = {events}", "REALTIME@f5")->message.text, "this job 'wallclock'");
    const struct decision *by_default =
        decided("archive = \"/a\"\nmax_rate = 50\ndefault = \"cycles@f99\"", nullptr);
    assert_int_equal(by_default->spec.sampled.events[0].period, 50);
}

static void a_site_adds_replaces_and_extends_sets(void **)
{
    static const char *const cases[][3] = {
        {"counters \"cache\" { events = {\"PAPI_L2_TCM\", \"[cycles:u]\"} }", "counters=cache",
         "PAPI_L2_TCM;cycles:u;"},
        {"counters ipc { include = ipc events = cs }", "counters=ipc",
         "ipc|number|instructions / cycles|PAPI_TOT_INS / PAPI_TOT_CYC;cs;"},
        {"counters x { include = ipc metric ipc { formula = \"a /\\\r\n    b\" unit = SHARE } }",
         "counters=X", "ipc|share|a / b;"},
        {"counters x { events = a }", "counters=[x,PAPI_B],counters=x", "a;PAPI_B;"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_string_equal(decided(cases[i][0], cases[i][1])->spec.counted, cases[i][2]);
}

static void mistakes_in_sets_name_their_line(void **)
{
    static const char *const cases[][2] = {
        {"metric m { formula = \"a +\" }",
         ":3: formula 'a +': an event, a number or '(' is missing at its end"},
        {"metric m { formula = \"(a\" }", ":3: formula '(a': ')' is missing"},
        {"metric m { formula = \"a b\" }", ":3: formula 'a b': one of + - * / should stand at 'b'"},
        {"metric m { formula = \"0,5 * a\" }", "should stand at ',5 * a'"},
        {"metric m { formula = \"a;b\" }", "should stand at ';b'"},
        {"metric m { formula = \"[a|b]\" }", "an event's name is"},
        {"metric m { formula = \"PAPI_A-PAPI_B\" }", "put spaces around the '-'"},
        {"metric m { formula = a unit = percent }",
         ":3: unit is 'percent', but must be one of: number share"},
        {"metric m { }", ":3: metric 'm' lacks formula"},
        {"metric rank { formula = a }", ":3: a metric cannot be named 'rank'"},
        {"metric m { formla = a }", ":3: unknown key 'formla'; did you mean 'formula'?"},
        {"events = {\"a b\"}", ":3: event 'a b': an event's name"},
        {"include = cahce", ":4: counters 'x': unknown counter set 'cahce'; did you mean 'cache'?"},
        {"include = x", ":4: counters 'x': counter sets include each other in a circle"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        char text[256];
        struct error error;
        snprintf(text, sizeof text, "# sets\ncounters x {\n%s\n}\n", cases[i][0]);
        assert_null(policy_load(write_file("rankprof.conf", text), &error));
        assert_contains(error.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formulas_follow_the_usual_rules),
        cmocka_unit_test(presets_become_weighted_sums),
        cmocka_unit_test(multiplexed_counts_are_scaled),
        cmocka_unit_test(periods_stretch_to_the_highest_rate_and_come_back),
        cmocka_unit_test(the_sites_rules_hold_for_events),
        cmocka_unit_test(a_site_adds_replaces_and_extends_sets),
        cmocka_unit_test(mistakes_in_sets_name_their_line),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}

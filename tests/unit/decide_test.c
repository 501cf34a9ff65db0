#include "tests/unit/policy_file.h"

#include <unistd.h>

#include "policy/decide.h"

#define STRANGER 424242

static const char site[] =
    "archive = /archive  default = summary  max_rate = 1000  min_run_time = 5m\n"
    "skip_programs = {\"g16*\", matlab}\n"
    "preset fine { profile = \"rate=1000\" }\n"
    "rule debug { partitions = {\"debug*\"} whole_nodes = false max_array = 100 }\n"
    "rule class { accounts = {class} analyses = {summary} max_rate = 5\n"
    "             users_may_turn_off = false reason = \"Ask your tutor\" }\n"
    "rule barred { users = {424242} queues = {batch} allow = false }\n"
    "rule quiet { projects = {secret} default = off }\n"
    "rule vip { accounts = {vip} max_rate = 2000 }\n"
    "rule nobody { users = {} allow = false }\n"
    "rule staff { groups = {nosuchgroup, root} max_rate = 10000 open_perf_events = true }\n";

static struct decision decide(const char *text, struct policy_job job)
{
    struct policy *policy = policy_from(text);
    struct decision decision;
    policy_decide(policy, nullptr, &job, &decision);
    policy_free(policy);
    return decision;
}

static void rules_admit_and_refuse(void **)
{
    static const struct {
        struct policy_job job;
        enum verdict verdict;
        const char *message;
    } cases[] = {
#define JOB(text, ...) {.profile = (text), .gid = STRANGER, __VA_ARGS__}
#define IN(where, whose) .uid = STRANGER + 1, .partition = (where), .account = (whose)
        {JOB("fine", IN("batch", "")), VERDICT_ASKED, "whole nodes and is charged"},
        {JOB("hotspot", IN("batch", "")), VERDICT_REFUSED, "did you mean"},
        {JOB("rate=1001", IN("batch", "")), VERDICT_REFUSED, "at most rate=1000, not rate=1001"},
        {JOB("shared", IN("batch", "")), VERDICT_REFUSED, "does not allow this job 'shared'"},
        {JOB("shared", IN("debug2", "")), VERDICT_ASKED, ""},
        {JOB("shared", IN(nullptr, "")), VERDICT_ASKED, ""},
        {JOB("shared", IN("batch,debug", "")), VERDICT_ASKED, ""},
        {JOB("hotspots", IN("debug", "")), VERDICT_ASKED, "add 'shared'"},
        {JOB("hotspots", IN("batch", "CLASS")), VERDICT_REFUSED,
         "(rule 'class') does not allow this job 'hotspots'. Ask your tutor"},
        {JOB("hotspots", IN("batch", nullptr)), VERDICT_ASKED, "whole nodes"},
        {JOB("rate=2000", IN("batch", "vip")), VERDICT_ASKED, "whole nodes"},
        {JOB("rate=2000", IN("batch", "a,b")), VERDICT_REFUSED, "at most rate=1000"},
        {JOB("", IN("batch", ""), .array_size = 32), VERDICT_ASKED, "whole nodes"},
        {JOB("", IN("batch", ""), .array_size = 33), VERDICT_REFUSED,
         "at most 32 elements, and this one has 33"},
        {JOB("", IN("debug", ""), .array_size = 101), VERDICT_REFUSED, "or add 'shared'"},
        {JOB("shared", IN("debug", ""), .array_size = 10000), VERDICT_ASKED, ""},
        {JOB("", .uid = STRANGER, .partition = "batch"), VERDICT_REFUSED, "(rule 'barred')"},
        {JOB("", .uid = STRANGER, .partition = "long"), VERDICT_ASKED, "whole nodes"},
        {JOB("rate=5000", .uid = POLICY_USER_UNKNOWN, .partition = "batch"), VERDICT_ASKED, "whole nodes"},
        {JOB(nullptr, .uid = STRANGER, .partition = "batch"), VERDICT_UNPROFILED, ""},
        {JOB(nullptr, IN("batch", ""), .array_size = 10000), VERDICT_DEFAULT, ""},
        {JOB(nullptr, IN("batch", "secret")), VERDICT_UNPROFILED, ""},
        {JOB("off", IN("batch", "")), VERDICT_UNPROFILED, ""},
        {JOB("off", IN("batch", "class")), VERDICT_DEFAULT, "does not turn off"},
        {{.profile = "rate=10000", .uid = STRANGER + 1, .gid = 0}, VERDICT_ASKED, "whole nodes"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct decision decision = decide(site, cases[i].job);
        if (decision.verdict != cases[i].verdict || !*decision.message.text != !*cases[i].message)
            fail_msg("case %zu: verdict %d: %s", i, decision.verdict, decision.message.text);
        assert_contains(decision.message.text, cases[i].message);
        assert_int_equal(decision.whole_nodes, decision.verdict == VERDICT_ASKED && !decision.spec.shared);
    }
}

static void a_rate_that_was_not_typed_is_lowered(void **)
{
    struct decision asked = decide("max_rate = 50", (struct policy_job){.profile = "hotspots"});
    assert_int_equal(asked.verdict, VERDICT_ASKED);
    assert_int_equal(spec_rate(&asked.spec), 50);

    struct decision given = decide(site, (struct policy_job)JOB(nullptr, IN("batch", "class")));
    assert_int_equal(spec_rate(&given.spec), 5);
    assert_true(given.spec.quiet);
    assert_int_equal(given.min_run_time, 300);
    assert_string_equal(given.skip_programs, "g16*:matlab");
}

static void the_fraction_is_drawn_evenly_and_alike_everywhere(void **)
{
    struct policy *policy = policy_from("archive = /a default = summary default_fraction = 10%");
    int drawn = 0;
    for (int number = 0; number < 10000; number++) {
        char id[16];
        snprintf(id, sizeof id, "%d", 5000000 + number);
        struct decision here, there;
        policy_decide(policy, nullptr, &(struct policy_job){.id = id}, &here);
        policy_decide(policy, nullptr, &(struct policy_job){.id = id, .partition = "batch"}, &there);
        assert_int_equal(here.verdict, there.verdict);
        drawn += here.verdict == VERDICT_DEFAULT;
    }
    assert_in_range(drawn, 900, 1100);
    policy_free(policy);
}

static void turning_off_refuses_no_one(void **)
{
    const char *text = "enabled = false archive = /a default = summary";
    struct decision asked = decide(text, (struct policy_job){.profile = "hotspots"});
    assert_int_equal(asked.verdict, VERDICT_UNPROFILED);
    assert_false(asked.whole_nodes);
    assert_contains(asked.message.text, "turned off");
    assert_int_equal(decide(text, (struct policy_job){}).verdict, VERDICT_UNPROFILED);
}

static void a_broken_policy_refuses_only_those_who_ask(void **)
{
    struct error broken = {"site.conf:3: bad"};
    struct decision decision;
    policy_decide(nullptr, &broken, &(struct policy_job){.profile = "hotspots"}, &decision);
    assert_int_equal(decision.verdict, VERDICT_REFUSED);
    assert_contains(decision.message.text, "site.conf:3: bad");
    policy_decide(nullptr, &broken, &(struct policy_job){.profile = "off"}, &decision);
    assert_int_equal(decision.verdict, VERDICT_UNPROFILED);
    policy_decide(nullptr, &broken, &(struct policy_job){}, &decision);
    assert_int_equal(decision.verdict, VERDICT_UNPROFILED);
    assert_string_equal(decision.message.text, "");
}

static void a_shared_node_is_refused_and_keeps_perf_closed(void **)
{
    struct decision whole = decide(site, (struct policy_job){.profile = "", .partition = "batch"});
    policy_verify_node(&whole, "n1", nullptr);
    assert_true(whole.verdict == VERDICT_ASKED && whole.open_perf_events);
    policy_verify_node(&whole, "n1", "the job holds 2 of its 8 cores");
    assert_int_equal(whole.verdict, VERDICT_REFUSED);
    assert_contains(whole.message.text, "n1: the job holds 2 of its 8 cores");

    struct decision shared = decide(site, (struct policy_job){.profile = "shared", .partition = "debug"});
    policy_verify_node(&shared, "n1", "it is oversubscribed");
    assert_true(shared.verdict == VERDICT_ASKED && !shared.open_perf_events);
    assert_false(decide("", (struct policy_job){.profile = ""}).open_perf_events);
}

static void own_presets_cannot_override_the_site(void **)
{
    mkdir(in_scratch(".config"), 0700);
    mkdir(in_scratch(".config/rankprof"), 0700);
    const char *own = ".config/rankprof/presets.conf";
    const char *text = "max_rate = 100 preset fine { profile = \"rate=100\" }";
    write_file(own, "preset Fine { profile = \"rate=7\" }\r\npreset mine { profile = \"fine,rank=1\" }\r\n"
                    "preset greedy { profile = \"rate=101\" }");
    struct policy_job job = {.profile = "MINE", .uid = geteuid(), .user_presets = true};
    struct decision decision = decide(text, job);
    assert_int_equal(decision.spec.rate, 100);
    assert_string_equal(decision.spec.ranks, "1");
    job.profile = "greedy";
    decision = decide(text, job);
    assert_contains(decision.message.text, "at most rate=100");
    job.user_presets = false;
    decision = decide(text, job);
    assert_contains(decision.message.text, "unknown");

    write_file(own, "\nmax_rate = 10000");
    job.user_presets = true;
    decision = decide(text, job);
    assert_contains(decision.message.text, "presets.conf:2: unknown key 'max_rate'");
    job.profile = "fine";
    assert_int_equal(decide(text, job).verdict, VERDICT_ASKED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_admit_and_refuse),
        cmocka_unit_test(a_rate_that_was_not_typed_is_lowered),
        cmocka_unit_test(the_fraction_is_drawn_evenly_and_alike_everywhere),
        cmocka_unit_test(turning_off_refuses_no_one),
        cmocka_unit_test(a_broken_policy_refuses_only_those_who_ask),
        cmocka_unit_test(a_shared_node_is_refused_and_keeps_perf_closed),
        cmocka_unit_test(own_presets_cannot_override_the_site),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}

#include "tests/unit/policy_file.h"

#include <unistd.h>

#include "policy/results.h"

static void assert_unloadable(const char *path, const char *why)
{
    struct error error;
    if (policy_load(path, &error))
        fail_msg("a file was accepted that should give: %s", why);
    assert_contains(error.text, why);
}

static void no_file_gives_the_defaults(void **)
{
    struct error error;
    struct policy *policy = policy_load(in_scratch("absent.conf"), &error);
    assert_non_null(policy);
    assert_false(policy->from_file);
    assert_true(policy->enabled && policy->slurm_profile_option);
    assert_string_equal(policy->spool, "/var/spool/rankprof");
    assert_null(policy->archive);
    assert_null(policy->readers[0]);
    assert_null(policy->report_command);
    assert_int_equal(policy->epilogue_deadline, 30);
    assert_int_equal(policy_rank_budget(policy, 4), 32 << 20);
    assert_int_equal(policy_rank_budget(policy, 128), 8 << 20);
    policy_free(policy);
}

static void a_file_from_windows_is_read(void **)
{
    struct policy *policy =
        policy_from("\xEF\xBB\xBF# Règles de l'équipe, ${USER} {\r\n"
                    "Enabled\t=\tno\r\n"
                    "spool = /a//b // trailing\r\n"
                    "spool_limit = 1.5GiB /* a\r\n b */ spool_expiry = \"2 days\"\r\n"
                    "readers = {\r\n  support, # first line\r\n  \"a#b\",\r\n}\r\n"
                    "report_command = {\"/bin/notify\", \"--to=a b\"}\r\n"
                    "finding slow { metric = mpi_share above = 40% text = \"Trop tôt\" }");
    assert_false(policy->enabled);
    assert_string_equal(policy->spool, "/a//b");
    assert_int_equal(policy->spool_limit, 1536 << 20);
    assert_int_equal(policy->spool_expiry, 172800);
    assert_string_equal(policy->readers[1], "a#b");
    assert_null(policy->readers[2]);
    assert_string_equal(policy->report_command[1], "--to=a b");
    assert_int_equal(policy->finding_count, 1);
    assert_true(policy->findings[0].above);
    assert_float_equal(policy->findings[0].threshold, 0.4, 1e-6);
    assert_string_equal(policy->findings[0].text, "Trop tôt");
    policy_free(policy);
}

static void faults_have_file_line_and_cause(void **)
{
    static const char *const cases[][2] = {
        {"# a\n# b\n/* c\n*/\nenabeld = true",
         "rankprof.conf:5: unknown key 'enabeld'; did you mean 'enabled'?"},
        {"rule a {\n# b\nuser = {x}\n}", ":3: unknown key 'user'; did you mean 'users'?"},
        {"rule a {\n}\nrule b {\n}\nenabled = maybe", ":5: invalid boolean"},
        {"\nspool = \"/a\nenabled = false", ":2: this line lacks a closing quote"},
        {"\nrule a {\nusers = {x}\n", ":2: this '{' is never closed"},
        {"/* enabled = false", ":1: this comment is never closed"},
        {"\nmax_rate = ${RATE:-10}", ":2: ${...} is not allowed"},
        {"rule a { users = {\"${USER}\"} }", ":1: ${...} is not allowed"},
        {"rule a { users = {guest*} }", ":1: put a value with '*'"},
        {"spool = “/a”", ":1: put a value"},
        {"include(\"/etc/passwd\")", ":1: unknown key 'include'"},
        {"spool = relative", "absolute path"},
        {"spool = \"/\"", "absolute path"},
        {"spool_limit = 512", "at least 1M"},
        {"min_run_time = -1", "a time such as"},
        {"epilogue_deadline = 0", "from 1s to 1h"},
        {"max_rate = 0", "from 1 up"},
        {"default_fraction = 10", "from 0 to 1"},
        {"analyses = {hotspot}", "an analysis such as"},
        {"report_command = {mail}", "absolute path"},
        {"skip_programs = {\"/bin/x\"}", "without ':' or a folder"},
        {"rule a {}\nrule a {}", ":2: found duplicate title 'a'"},
        {"\ndefault = summary\n\n", ":2: a default needs archive"},
        {"archive = /a\ndefault = sumary\n\n", ":2: default: profile item 'sumary': unknown; did you mean"},
        {"archive = /a\nrule r { default = \"out=x\" }", ":2: a default's records go to the archive"},
        {"preset mpi { profile = hotspots }", ":1: a preset cannot be named 'mpi'"},
        {"preset a { }", "lacks profile"},
        {"\npreset a { profile = b }\npreset b { profile = a }", ":2: preset 'a'"},
        {"finding f { metric = mpi_shar above = 1 text = t }", "such as mpi_share"},
        {"finding f { metric = ranks above = 1 below = 2 text = t }", "either above or below"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_unloadable(write_file("rankprof.conf", cases[i][0]), cases[i][1]);
}

static void a_file_that_others_could_change_is_refused(void **)
{
    assert_int_equal(mkdir(in_scratch("etc"), 0755), 0);
    assert_int_equal(symlink("etc/site.conf", in_scratch("link.conf")), 0);
    assert_int_equal(chmod(write_file("etc/site.conf", ""), 0664), 0);
    assert_unloadable(in_scratch("etc/site.conf"), "chmod go-w");
    assert_int_equal(chmod(in_scratch("etc/site.conf"), 0644), 0);
    assert_int_equal(chmod(in_scratch("etc"), 0777), 0);
    assert_unloadable(in_scratch("link.conf"), "/etc (mode 777)");
    assert_int_equal(chmod(in_scratch("etc"), 0755), 0);
    if (chown(in_scratch("etc/site.conf"), 4242, 0) == 0)
        assert_unloadable(in_scratch("etc/site.conf"), "belongs to user 4242");
    assert_int_equal(mkfifo(in_scratch("pipe.conf"), 0644), 0);
    assert_unloadable(in_scratch("pipe.conf"), "not a regular file");
}

static void results_go_where_they_are_sent(void **)
{
    static const struct {
        const char *site, *out, *name;
        const char *path;
        bool array, nested;
    } cases[] = {
        {"", "", "job", "/w%j/rankprof-12", false, false},
        {"", "", "job", "/w%j/rankprof-10/2", true, true},
        {"results = \"/p/%u/\"", "", "job", "/p/ann/rankprof-12", false, false},
        {"results = \"/p\"", "~/%x-%j", "job", "/home/ann/job-12", false, false},
        {"", "r/", "job", "/w%j/r/2", true, true},
        {"", "/r/%A_%3a", "job", "/r/10_002", true, false},
        {"", "%x/%q%%%", "../../etc", "/w%j/.._.._etc/%q%%", false, false},
        {"", "a/%x", "..", "/w%j/a/__", false, false},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct policy *policy = policy_from(cases[i].site);
        struct results_names names = {"/w%j", "12",       cases[i].array ? "10" : nullptr, "2", cases[i].name,
                                      "ann",  "/home/ann"};
        struct spec spec = {};
        snprintf(spec.out, sizeof spec.out, "%s", cases[i].out);
        char path[PATH_MAX];
        bool nested;
        struct error error;
        assert_int_equal(policy_results_folder(policy, &spec, &names, path, &nested, &error), 0);
        assert_string_equal(path, cases[i].path);
        assert_int_equal(nested, cases[i].nested);
        memset(spec.out, 'x', sizeof spec.out - 1);
        assert_int_equal(policy_results_folder(policy, &spec, &names, path, nullptr, &error), -1);
        policy_free(policy);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_file_gives_the_defaults),
        cmocka_unit_test(a_file_from_windows_is_read),
        cmocka_unit_test(faults_have_file_line_and_cause),
        cmocka_unit_test(a_file_that_others_could_change_is_refused),
        cmocka_unit_test(results_go_where_they_are_sent),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}

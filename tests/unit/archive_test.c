#include "tests/unit/policy_file.h"

#include <fcntl.h>
#include <grp.h>
#include <math.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "job/archive_format.h"
#include "job/readers.h"

#define DAY 86400
enum { ANN = 60001, BOB = 60002 };

static struct error error;
static struct policy *policy;

static void use_archive(const char *name, const char *more)
{
    char text[2 * PATH_MAX];
    snprintf(text, sizeof text, "archive = \"%s\" %s", in_scratch(name), more);
    policy_free(policy);
    policy = policy_from(text);
    assert_int_equal(chmod(scratch, 0755), 0);
    assert_int_equal(archive_prepare(policy, geteuid(), getegid(), &error), 0);
}

static void become(uid_t uid, gid_t gid)
{
    if (getuid() != 0) {
        print_message("acting as other users needs root\n");
        skip();
    }
    assert_int_equal(seteuid(0) || setgroups(0, nullptr) || setegid(gid) || seteuid(uid), 0);
}

static int be_oneself(void **)
{
    return seteuid(getuid()) || setegid(getgid());
}

static void add(const char *id, int64_t end, const char *results)
{
    struct archive_job job = {.id = id, .end = end, .results = results};
    if (archive_add(policy, &job, &error))
        fail_msg("%s", error.text);
}

static size_t count_jobs(void)
{
    struct archive_jobs all;
    assert_int_equal(archive_read(policy, ARCHIVE_EVERYONE, 0, &all, &error), 0);
    size_t count = all.count;
    archive_jobs_free(&all);
    return count;
}

static const char *month_of(uid_t uid)
{
    static char path[PATH_MAX];
    char month[ARCHIVE_MONTH_NAME_SIZE];
    archive_month_name(month, time(nullptr));
    snprintf(path, sizeof path, "%s/%u/%s", policy->archive, uid, month);
    return path;
}

/* Makes a finished record of the given age, and returns its profile's path. */
static const char *make_record(const char *id, int64_t age, char path[2 * PATH_MAX])
{
    assert_int_equal(archive_record_folder(policy, id, path, &error), 0);
    memcpy(strchr(path, '\0'), "/profile.h5", sizeof "/profile.h5");
    assert_int_equal(close(open(path, O_CREAT | O_WRONLY, 0600)), 0);
    struct timespec when[2] = {{time(nullptr) - age, 0}, {time(nullptr) - age, 0}};
    assert_int_equal(utimensat(AT_FDCWD, path, when, 0), 0);
    return path;
}

static void the_released_format_is_written_and_read(void **)
{
    const char *frozen = "1\t12_3\t1798761600\t1\ta\\tb\\nc\\\\n\tphys\tbatch\tlmp\tpair\t/r\t"
                         "1.5\t2\t96\t4\t\t1048576\t0.25\t0.03\t\n";
    struct archive_job job = {"12_3", "a\tb\nc\\n", "phys",     "batch", "lmp", "pair",
                              "/r",   true,         1798761600, 1.5,     2,     96,
                              4,      NAN,          1048576,    0.25,    0.03,  0};
    char line[256] = "";
    FILE *out = fmemopen(line, sizeof line, "w");
    archive_write_line(out, &job);
    fclose(out);
    assert_string_equal(line, frozen);

    for (int length = 0; length < (int)strlen(frozen) - 1; length++) {
        snprintf(line, sizeof line, "%.*s", length, frozen);
        assert_false(archive_parse_line(line, &job));
    }
    snprintf(line, sizeof line, "%.*sa later field\t", (int)strlen(frozen) - 1, frozen);
    job = (struct archive_job){};
    assert_true(archive_parse_line(line, &job));
    assert_string_equal(job.name, "a\tb\nc\\n");
    assert_true(isnan(job.cpu_time) && job.wasted_core_hours == 0.03 && job.asked && job.end == 1798761600);
}

static void a_later_note_replaces_and_a_torn_one_costs_only_itself(void **)
{
    use_archive("deep/torn", "");
    int64_t now = time(nullptr);
    add("1", now, "/nowhere");
    FILE *month = fopen(month_of(geteuid()), "a");
    bool written = month && fputs("1\t2\t17", month) >= 0;
    assert_true(month && fclose(month) == 0 && written);
    add("1", now, scratch);
    struct archive_jobs all;
    assert_int_equal(archive_read(policy, geteuid(), 0, &all, &error), 0);
    assert_true(all.count == 1 && all.unreadable == 1);
    archive_jobs_free(&all);
    char path[PATH_MAX];
    assert_int_equal(archive_find(policy, "1", path, &error), 0);
    assert_string_equal(path, scratch);
    assert_int_equal(archive_find(policy, "2", path, &error), -1);
    assert_int_equal(archive_record_folder(policy, "../x", path, &error), -1);
}

static void jobs_that_end_together_are_all_kept(void **)
{
    use_archive("busy", "");
    for (int writer = 0; writer < 8; writer++) {
        if (fork())
            continue;
        for (int i = 0; i < 50; i++) {
            char id[32];
            snprintf(id, sizeof id, "%d_%d", writer, i);
            archive_add(policy, &(struct archive_job){.id = id, .end = time(nullptr)}, &error);
        }
        _exit(0);
    }
    while (wait(nullptr) > 0)
        ;
    assert_int_equal(count_jobs(), 400);
}

static void what_has_expired_goes(void **)
{
    use_archive("old", "record_expiry = 2d figures_expiry = 10d");
    char stale[2 * PATH_MAX], fresh[2 * PATH_MAX], running[PATH_MAX];
    make_record("1", 3 * DAY, stale);
    make_record("2", DAY, fresh);
    assert_int_equal(archive_record_folder(policy, "3", running, &error), 0);
    struct timespec begun[2] = {{time(nullptr) - 7 * DAY, 0}, {time(nullptr) - 7 * DAY, 0}};
    assert_int_equal(utimensat(AT_FDCWD, running, begun, 0), 0);
    add("2", time(nullptr) - DAY, "");
    assert_true(access(stale, F_OK) && !access(fresh, F_OK) && !access(running, F_OK));
    add("4", time(nullptr) - 11 * DAY, "");
    add("5", DAY, "");
    assert_int_equal(count_jobs(), 1);
    assert_int_equal(archive_find(policy, "3", fresh, &error), 0);
    assert_string_equal(fresh, running);

    snprintf(stale, sizeof stale, "%s/%u/1970-01.tsv", policy->archive, geteuid());
    assert_int_equal(access(stale, F_OK), 0);
    assert_int_equal(archive_expire(policy, &error), 0);
    assert_int_equal(access(stale, F_OK), -1);
}

static void users_neither_read_nor_forge(void **)
{
    become(0, 0);
    use_archive("closed", "");
    assert_int_equal(archive_prepare(policy, ANN, ANN, &error) || archive_prepare(policy, BOB, BOB, &error),
                     0);
    char record[2 * PATH_MAX], path[PATH_MAX];
    become(ANN, ANN);
    make_record("7", 0, record);
    add("8", time(nullptr), "/");
    become(BOB, BOB);
    assert_int_equal(count_jobs(), 0);
    assert_int_equal(open(record, O_RDONLY), -1);
    assert_int_equal(open(month_of(ANN), O_WRONLY | O_APPEND), -1);
    assert_int_equal(archive_find(policy, "7", path, &error), -1);
    add("7", time(nullptr), "/");

    become(0, 0);
    assert_int_equal(archive_find(policy, "7", path, &error), -1);
    assert_contains(error.text, "both have a job 7");
    assert_int_equal(archive_find(policy, "8", path, &error), -1);
    assert_contains(error.text, "does not own it");
}

static void a_name_taken_in_an_open_archive_gains_nothing(void **)
{
    become(0, 0);
    use_archive("open", "");
    assert_int_equal(chmod(policy->archive, 01777), 0);
    become(BOB, BOB);
    add("1", time(nullptr), "");
    char own[PATH_MAX];
    snprintf(own, sizeof own, "%s", in_scratch("open/60002"));
    assert_int_equal(rename(own, in_scratch("open/60001")), 0);
    become(0, 0);
    assert_int_equal(archive_prepare(policy, ANN, ANN, &error), 0);
    assert_int_equal(count_jobs(), 0);
    become(ANN, ANN);
    assert_int_equal(archive_record_folder(policy, "2", own, &error), 0);
    assert_contains(own, "/60001.1/records/2");
    add("2", time(nullptr), own);
    assert_int_equal(count_jobs(), 1);
}

static void links_and_pipes_do_not_lead_root(void **)
{
    become(0, 0);
    use_archive("traps", "record_expiry = 1d");
    char victim[2 * PATH_MAX], target[PATH_MAX];
    add("1", time(nullptr), "");
    make_record("9", 0, victim);
    assert_int_equal(mkdir(in_scratch("precious"), 0755) || mkdir(in_scratch("precious/1"), 0755), 0);
    assert_int_equal(utimensat(AT_FDCWD, write_file("precious/1/profile.h5", ""), (struct timespec[2]){}, 0),
                     0);
    assert_int_equal(archive_prepare(policy, ANN, ANN, &error) || archive_prepare(policy, BOB, BOB, &error),
                     0);
    become(ANN, ANN);
    snprintf(target, sizeof target, "%s", month_of(0));
    assert_int_equal(symlink(target, month_of(ANN)), 0);
    assert_int_equal(symlink("../../precious", in_scratch("traps/60001/records")), 0);
    become(BOB, BOB);
    assert_int_equal(mkfifo(month_of(BOB), 0600), 0);
    become(0, 0);
    assert_int_equal(count_jobs(), 1);
    assert_int_equal(archive_expire(policy, &error), 0);
    assert_int_equal(access(in_scratch("precious/1/profile.h5"), F_OK), 0);
}

static void the_sites_readers_read_and_do_not_write(void **)
{
    become(0, 0);
    use_archive("read", "readers = {daemon}");
    const struct group *daemon = getgrnam("daemon");
    assert_non_null(daemon);
    gid_t readers = daemon->gr_gid;
    assert_int_equal(archive_prepare(policy, ANN, ANN, &error), 0);
    become(ANN, ANN);
    char profile[2 * PATH_MAX], folder[PATH_MAX];
    make_record("7", 0, profile);
    assert_int_equal(archive_record_folder(policy, "7", folder, &error), 0);
    assert_int_equal(readers_grant(policy, folder, &error) || readers_grant(policy, folder, &error), 0);
    add("7", time(nullptr), folder);

    become(BOB, readers);
    assert_int_equal(count_jobs(), 1);
    assert_int_equal(archive_find(policy, "7", folder, &error), 0);
    assert_int_equal(close(open(profile, O_RDONLY)), 0);
    assert_int_equal(open(profile, O_WRONLY), -1);
    become(BOB, ANN);
    assert_int_equal(open(profile, O_RDONLY), -1);
    assert_int_equal(count_jobs(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_released_format_is_written_and_read),
        cmocka_unit_test(a_later_note_replaces_and_a_torn_one_costs_only_itself),
        cmocka_unit_test(jobs_that_end_together_are_all_kept),
        cmocka_unit_test(what_has_expired_goes),
        cmocka_unit_test_teardown(users_neither_read_nor_forge, be_oneself),
        cmocka_unit_test_teardown(a_name_taken_in_an_open_archive_gains_nothing, be_oneself),
        cmocka_unit_test_teardown(links_and_pipes_do_not_lead_root, be_oneself),
        cmocka_unit_test_teardown(the_sites_readers_read_and_do_not_write, be_oneself),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}

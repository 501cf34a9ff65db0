/* rankprof jobs: lists and ranks the jobs in the site's archive. */
#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "cli/cli.h"
#include "common/util.h"
#include "job/archive.h"
#include "report/choice.h"
#include "report/format.h"

#define ROWS_FOR_PEOPLE 25
#define DAY 86400

enum order { BY_END, BY_EFFICIENCY, BY_WASTED, BY_ELAPSED, BY_CPU_TIME, BY_MAX_RSS };
static const char *const order_names[] = {"end", "efficiency", "wasted", "elapsed", "cpu_time", "max_rss"};

struct query {
    const char *config;
    uid_t user;
    const char *account, *partition, *program; /* patterns, or nullptr */
    int64_t since, until;
    int order;
    size_t top; /* 0 when not given */
    const struct format *format;
    bool expire;
};

static int parse_user(const char *text, uid_t *uid, struct error *error)
{
    const struct passwd *user = getpwnam(text);
    char *end;
    *uid = user ? user->pw_uid : (uid_t)strtoul(text, &end, 10);
    return user || (isdigit((unsigned char)*text) && !*end) ? 0
                                                            : error_set(error, "there is no user '%s'", text);
}

static bool parse_age(const char *text, int64_t *when)
{
    char *unit;
    double count = strtod(text, &unit);
    int seconds = strcasecmp(unit, "h") == 0 ? 3600 : strcasecmp(unit, "d") == 0 ? DAY : 0;
    if (!isdigit((unsigned char)*text) || !seconds || count > 1e6)
        return false;
    *when = time(nullptr) - (int64_t)(count * seconds);
    return true;
}

/* Local time. A date alone stands for its first second, or with `through` for its last. */
static int parse_time(const char *text, bool through, int64_t *when, struct error *error)
{
    if (parse_age(text, when))
        return 0;
    struct tm date = {};
    const char *rest = strptime(text, "%Y-%m-%d", &date);
    if (strcasecmp(text, "today") == 0 || strcasecmp(text, "yesterday") == 0) {
        localtime_r(&(time_t){time(nullptr) - (strcasecmp(text, "today") == 0 ? 0 : DAY)}, &date);
        date.tm_hour = date.tm_min = date.tm_sec = 0;
        rest = "";
    }
    bool has_time = rest && (*rest == 'T' || *rest == ' ');
    if (has_time && (rest = strptime(rest + 1, "%H:%M", &date)) && *rest == ':')
        rest = strptime(rest + 1, "%S", &date);
    struct tm normal = date;
    timegm(&normal);
    if (!rest || *rest || date.tm_year < 70 || normal.tm_mday != date.tm_mday)
        return error_set(error,
                         "'%s' is not a time; write 2026-03-31, 2026-03-31T14:00, today, yesterday, or "
                         "an age such as 12h or 7d",
                         text);
    bool whole_day = through && !has_time;
    date.tm_mday += whole_day;
    date.tm_isdst = -1;
    *when = mktime(&date) - whole_day;
    return 0;
}

static int take_option(struct query *query, int option, struct error *error)
{
    switch (option) {
    case 'u':
        return parse_user(optarg, &query->user, error);
    case 'A':
        query->account = optarg;
        return 0;
    case 'p':
        query->partition = optarg;
        return 0;
    case 'P':
        query->program = optarg;
        return 0;
    case 'S':
        return parse_time(optarg, false, &query->since, error);
    case 'E':
        return parse_time(optarg, true, &query->until, error);
    case 's':
        query->order = choose("order", strcmp(optarg, "wasted_core_hours") == 0 ? "wasted" : optarg,
                              order_names, ARRAY_SIZE(order_names), error);
        return query->order < 0 ? -1 : 0;
    case 'n':
        return cli_count("--top", optarg, &query->top, error);
    case 'f':
        return (query->format = format_find(optarg, error)) ? 0 : -1;
    case 'c':
        query->config = optarg;
        return 0;
    default:
        query->expire = true;
        return 0;
    }
}

static bool fits(const char *pattern, const char *text, int flags)
{
    return !pattern || fnmatch(pattern, text, flags) == 0;
}

static size_t keep_wanted(const struct query *query, struct archive_job *jobs, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (jobs[i].end <= query->until && fits(query->account, jobs[i].account, FNM_CASEFOLD) &&
            fits(query->partition, jobs[i].partition, 0) && fits(query->program, jobs[i].program, 0))
            jobs[kept++] = jobs[i];
    return kept;
}

/* Higher comes first: the newest, the least efficient, the largest. What is not known comes last. */
static double precedence(const struct archive_job *job, int order)
{
    const double keys[] = {(double)job->end, -job->efficiency, job->wasted_core_hours,
                           job->elapsed,     job->cpu_time,    job->max_rss};
    return isnan(keys[order]) ? -INFINITY : keys[order];
}

static int compare_jobs(const void *left, const void *right, void *order)
{
    double a = precedence(left, *(int *)order), b = precedence(right, *(int *)order);
    if (a != b)
        return a > b ? -1 : 1;
    return strverscmp(((const struct archive_job *)right)->id, ((const struct archive_job *)left)->id);
}

/* Each look-up may ask a directory server, so names are remembered. */
static const char *user_name(struct pool *pool, uid_t uid)
{
    static struct {
        uid_t uid;
        const char *name;
    } known[1 << 14];
    size_t slot = uid % ARRAY_SIZE(known);
    if (!known[slot].name || known[slot].uid != uid) {
        const struct passwd *user = getpwuid(uid);
        known[slot].uid = uid;
        known[slot].name = user ? pool_printf(pool, "%s", user->pw_name) : pool_printf(pool, "%u", uid);
    }
    return known[slot].name;
}

static void add_row(struct table *table, const struct archive_job *job, bool for_people)
{
    struct tm date = {};
    char *end = POOL_NEW(table->pool, char, 32);
    localtime_r(&(time_t){job->end}, &date);
    strftime(end, 32, for_people ? "%Y-%m-%d %H:%M" : "%Y-%m-%dT%H:%M:%S%z", &date);
    const char *texts[] = {
        job->id, user_name(table->pool, job->uid), job->account, job->partition, job->name, job->program,
        end,     job->asked ? "asked" : "default", job->hotspot, job->results};
    const double numbers[] = {job->elapsed,  job->nodes,   job->cores,      job->ranks,
                              job->cpu_time, job->max_rss, job->efficiency, job->wasted_core_hours};
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        table_text(table, texts[i]);
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        table_number(table, numbers[i]);
}

static const struct column columns[] = {
    {"job", UNIT_TEXT},
    {"user", UNIT_TEXT},
    {"account", UNIT_TEXT},
    {"partition", UNIT_TEXT},
    {"name", UNIT_TEXT},
    {"program", UNIT_TEXT},
    {"end", UNIT_TEXT},
    {"profiled", UNIT_TEXT},
    {"hotspot", UNIT_TEXT},
    {"results", UNIT_TEXT},
    {"elapsed", UNIT_SECONDS},
    {"nodes", UNIT_COUNT},
    {"cores", UNIT_COUNT},
    {"ranks", UNIT_COUNT},
    {"cpu_time", UNIT_SECONDS},
    {"max_rss", UNIT_BYTES},
    {"efficiency", UNIT_SHARE},
    {"wasted_core_hours", UNIT_NUMBER},
    {},
};

static const struct field layout[] = {
    {"job", "job", LOOK_PLAIN, 0},
    {"user", "user", LOOK_PLAIN, 1},
    {"account", "account", LOOK_PLAIN, 5},
    {"end", "ended", LOOK_PLAIN, 2},
    {"elapsed", "elapsed", LOOK_PLAIN, 3},
    {"cores", "cores", LOOK_PLAIN, 4},
    {"efficiency", "efficiency", LOOK_PLAIN, 0},
    {"wasted_core_hours", "wasted core-h", LOOK_PLAIN, 0},
    {"program", "program", LOOK_NAME, 0},
    {},
};

static int print_jobs(const struct query *query, const struct archive_job *jobs, size_t count,
                      struct error *error)
{
    bool for_people = query->format->for_people;
    size_t limit = query->top ? query->top : for_people ? ROWS_FOR_PEOPLE : SIZE_MAX;
    size_t shown = limit < count ? limit : count;
    struct pool *pool = pool_create();
    struct table *table = table_create(pool, "jobs", columns);
    table->layout = layout;
    double wasted = 0;
    for (size_t i = 0; i < count; i++) {
        if (i < shown)
            add_row(table, &jobs[i], for_people);
        wasted += isfinite(jobs[i].wasted_core_hours) ? jobs[i].wasted_core_hours : 0;
    }
    if (for_people)
        table_note(table, "%s job%s, with %s core-hours wasted.%s", say_count((double)count).text,
                   plural((double)count), numeral_for_people(wasted, UNIT_NUMBER).text,
                   shown < count ? " --top all lists them all." : "");
    struct page page = page_open(stdout);
    int status = query->format->write(table, &page, error);
    pool_free(pool);
    return status;
}

static int list_jobs(const struct policy *policy, struct query *query, struct error *error)
{
    struct archive_jobs all;
    if (archive_read(policy, query->user, query->since, &all, error))
        return -1;
    size_t count = keep_wanted(query, all.jobs, all.count);
    if (count)
        qsort_r(all.jobs, count, sizeof *all.jobs, compare_jobs, &query->order);
    int status = print_jobs(query, all.jobs, count, error);
    if (all.unreadable)
        cli_say("left out %zu entries of %s that are damaged, closed to you, or from a newer release",
                all.unreadable, policy->archive);
    archive_jobs_free(&all);
    return status;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"user", required_argument, nullptr, 'u'},    {"account", required_argument, nullptr, 'A'},
        {"project", required_argument, nullptr, 'A'}, {"partition", required_argument, nullptr, 'p'},
        {"queue", required_argument, nullptr, 'p'},   {"program", required_argument, nullptr, 'P'},
        {"since", required_argument, nullptr, 'S'},   {"until", required_argument, nullptr, 'E'},
        {"sort", required_argument, nullptr, 's'},    {"top", required_argument, nullptr, 'n'},
        {"format", required_argument, nullptr, 'f'},  {"config", required_argument, nullptr, 'c'},
        {"expire", no_argument, nullptr, 'x'},        {},
    };
    struct query query = {
        .config = policy_user_path(), .user = ARCHIVE_EVERYONE, .until = INT64_MAX, .format = &text_format};
    struct error error;
    for (int option; (option = cli_option(argc, argv, "u:A:p:S:E:", options)) != -1;)
        if (take_option(&query, option, &error))
            return cli_misuse("%s", error.text);
    if (optind < argc)
        return cli_misuse("'%s' is no option; for one job, use rankprof report", argv[optind]);

    struct policy *policy = policy_load(query.config, &error);
    int status = -1;
    if (policy && !policy->archive)
        error_set(&error, "this site keeps no archive of jobs: %s sets no archive = \"DIR\"", policy->path);
    else if (policy)
        status = query.expire ? archive_expire(policy, &error) : list_jobs(policy, &query, &error);
    policy_free(policy);
    return status ? cli_fail(&error) : EXIT_SUCCESS;
}

const struct command jobs_command = {
    .name = "jobs",
    .summary = "list and rank profiled jobs",
    .usage = "[OPTION...]",
    .help = "Lists your jobs in the site's archive; for root and the site's readers, everyone's.\n"
            "\n"
            "  -u, --user NAME\n"
            "  -A, --account PATTERN    or --project\n"
            "  -p, --partition PATTERN  or --queue\n"
            "      --program PATTERN    such as 'lmp*'\n"
            "  -S, --since TIME         ended at or after: 2026-03-31, 2026-03-31T14:00, today, 12h, 7d\n"
            "  -E, --until TIME         ended at or before\n"
            "      --sort ORDER         end (newest first; the default), efficiency (lowest first),\n"
            "                           wasted (core-hours), elapsed, cpu_time or max_rss\n"
            "      --top N              a number or all; default: 25 in text, otherwise all\n"
            "      --format FORMAT      text, csv, json or xml\n"
            "      --config FILE        the policy file; default: $RANKPROF_CONFIG or " POLICY_PATH "\n"
            "      --expire             remove what has expired, and list nothing\n"
            "\n"
            "Example:\n"
            "  rankprof jobs --since 7d --sort wasted --top 10\n",
    .run = run,
};

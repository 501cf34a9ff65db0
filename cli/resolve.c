/* `rankprof resolve`: names a finished profile's addresses again. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/context.h"
#include "cli/progress.h"
#include "common/files.h"
#include "database/memory.h"
#include "job/folder.h"
#include "job/locate.h"
#include "job/reports.h"
#include "reducer/reducer.h"

static void show_warning(void *, const char *message)
{
    cli_say("%s", message);
}

static void show_progress(void *, const char *stage, size_t done, size_t total)
{
    if (!done)
        progress_begin(stage);
    progress_count(done, total);
}

static int tell_outcome(const char *path, struct error *error)
{
    struct profile *profile = profile_open(path, error);
    if (!profile)
        return -1;
    size_t named = 0, with_lines = 0, total = 0;
    for (size_t i = 0; i < profile->module_count; i++)
        if (*profile->modules[i].problem)
            cli_say("no names for %s: %s", profile->modules[i].name, profile->modules[i].problem);
    for (size_t i = 0; i < profile->location_count; i++) {
        total += profile->locations[i].module != PROFILE_NONE;
        named += profile->locations[i].naming >= NAMING_SYMBOLS;
        with_lines += profile->locations[i].naming >= NAMING_DEBUG;
    }
    cli_say("%s: %zu of %zu addresses have a name and %zu a line; %zu lines of source are kept", path, named,
            total, with_lines, profile->source_count);
    profile_close(profile);
    return 0;
}

/* The reports beside a profile must not keep the old names. */
static int renew_reports(const struct job_context *context, const char *path, struct error *error)
{
    struct facts facts = {};
    char file[PATH_MAX], report[PATH_MAX];
    if (!realpath(path, file) || strcmp(basename(file), PROFILE_FILE_NAME) != 0)
        return 0;
    path_parent(facts.results, file);
    if (path_format(report, error, "%s/" REPORT_TEXT_NAME, facts.results) < 0)
        return -1;
    progress_begin("writing the reports");
    return access(report, F_OK) == 0 ? reports_publish(context, &facts, &(struct finishing){}, error) : 0;
}

static int resolve_file(const struct job_context *context, const char *path,
                        const struct reducer_options *options, struct error *error)
{
    if (reducer_resolve(path, options, error) < 0 || renew_reports(context, path, error) < 0)
        return -1;
    return tell_outcome(path, error);
}

static int resolve(const char *what, const struct reducer_options *options, struct error *error)
{
    struct job_context context = cli_job_context();
    struct located located;
    if (job_locate(&context, what, &located, error) < 0)
        return -1;
    int status = 0;
    if (located.temporary)
        status =
            error_set(error, "the results of %s are not finished, or their folder cannot be written", what);
    else if (*located.profile)
        status = resolve_file(&context, located.profile, options, error);
    for (size_t i = 0; status == 0 && i < located.element_count; i++)
        status = resolve_file(&context, located.elements[i].profile, options, error);
    job_locate_done(&located);
    return status;
}

static int check_paths(const char *const *paths, int flags, struct error *error)
{
    for (; *paths; paths++) {
        int fd = open(*paths, flags | O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0)
            return error_errno(error, "cannot read the folder %s", *paths);
        close(fd);
    }
    return 0;
}

static int run(int argc, char **argv)
{
    static const struct option known[] = {
        {"search-dir", required_argument, nullptr, 'd'},
        {"source-dir", required_argument, nullptr, 's'},
        {},
    };
    const char **search_dirs = NEW(const char *, argc), **source_dirs = NEW(const char *, argc);
    size_t search_count = 0, source_count = 0;
    for (int option; (option = cli_option(argc, argv, "", known)) != -1;)
        *(option == 'd' ? &search_dirs[search_count++] : &source_dirs[source_count++]) = optarg;

    const char *servers = getenv("DEBUGINFOD_URLS");
    struct reducer_options options = {
        .keep_source = true,
        .search_dirs = search_dirs,
        .source_dirs = source_dirs,
        .debuginfod = servers && *servers,
        .warn = show_warning,
        .progress = show_progress,
    };
    struct error error;
    int status = EXIT_SUCCESS;
    if (argc - optind != 1)
        status = cli_misuse("name one results folder, profile.h5 or job id");
    else if (check_paths(search_dirs, 0, &error) < 0 || check_paths(source_dirs, O_DIRECTORY, &error) < 0 ||
             resolve(argv[optind], &options, &error) < 0)
        status = cli_fail(&error);
    free(search_dirs);
    free(source_dirs);
    return status;
}

const struct command resolve_command = {
    .name = "resolve",
    .summary = "name a profile's addresses again, with other debug files or source",
    .usage = "WHAT [--search-dir DIR]... [--source-dir DIR]...",
    .help = "Looks again for the binaries, debug files and source of a finished job, and renews its\n"
            "profile.h5 and reports. WHAT is a results folder, a profile.h5 or a job id. Files of another\n"
            "build are refused, and no name or source that the profile holds is lost. If DEBUGINFOD_URLS is\n"
            "set, those servers are asked too.\n\n"
            "  --search-dir=DIR  look for unstripped binaries and debug files in and below DIR; a file will "
            "do too\n"
            "  --source-dir=DIR  DIR is where the source tree, or a folder of it, is now\n\n"
            "Examples:\n"
            "  rankprof resolve rankprof-4711 --search-dir ~/app/build\n"
            "  rankprof resolve 4711 --source-dir ~/app\n",
    .run = run,
};

#include "report/redact.h"

#include <string.h>

#include "report/keys.h"
#include "report/page.h"
#include "report/work.h"

/* Paths may hold spaces, so all from the start of the first to the last slash goes. "operator/" stays. */
static const char *without_folders(struct pool *pool, const char *text)
{
    for (const char *slash = strchr(text, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *start = slash;
        while (start > text && !strchr(" '\"(=<", start[-1]))
            start--;
        if (!memmem(start, (size_t)(slash - start), "operator", strlen("operator")))
            return pool_printf(pool, "%.*s%s", (int)(start - text), text, strrchr(text, '/') + 1);
    }
    return text;
}

static const char *without_user(struct pool *pool, const char *text, const char *user)
{
    const char *found = *user ? strstr(text, user) : nullptr;
    if (!found)
        return text;
    return pool_printf(pool, "%.*s<user>%s", (int)(found - text), text,
                       without_user(pool, found + strlen(user), user));
}

static const char *message(struct pool *pool, const char *text, const char *user)
{
    return without_user(pool, without_folders(pool, text), user);
}

static void redact_code(struct pool *pool, struct profile *profile, const char *user)
{
    profile->source_count = 0;
    for (struct profile_module *module = profile->modules; module < profile->modules + profile->module_count;
         module++) {
        module->path = module->name;
        module->compiler = "";
        module->problem = message(pool, module->problem, user);
    }
    for (size_t i = 0; i < profile->function_count; i++) {
        profile->functions[i].name = without_folders(pool, profile->functions[i].name);
        const char *file = profile->functions[i].file;
        profile->functions[i].file = is_system_header(file)
                                         ? pool_printf(pool, SYSTEM_FOLDER "%s", text_basename(file))
                                         : text_basename(file);
    }
    for (size_t i = 0; i < profile->site_count; i++)
        profile->sites[i].file = text_basename(profile->sites[i].file);
}

static void add_folders(struct keys *folders, const char *path)
{
    for (const char *slash = *path == '/' ? strchr(path + 1, '/') : nullptr; slash;
         slash = strchr(slash + 1, '/'))
        keys_number(folders,
                    (struct key){.text = pool_printf(folders->pool, "%.*s", (int)(slash - path), path)});
}

/* Ledgers name files by absolute paths. A folder's own name goes too: it ends in a slash if the program's
 * call showed what it was, and other paths may show it. */
static void redact_files(struct pool *pool, struct profile *profile, const char *user)
{
    struct keys folders = {.pool = pool};
    add_folders(&folders, pool_printf(pool, "%s/", profile->job.directory));
    for (size_t i = 0; i < profile->module_count; i++)
        add_folders(&folders, profile->modules[i].path);
    for (size_t i = 0; i < profile->subject_count; i++)
        add_folders(&folders, profile->subjects[i].name);
    size_t folder_count = folders.count;
    for (size_t i = 0; i < profile->subject_count; i++) {
        const char *path = profile->subjects[i].name;
        if (*path != '/')
            continue;
        const char *name = strrchr(path, '/') + 1;
        bool is_folder = !*name || keys_number(&folders, (struct key){.text = path}) < folder_count;
        profile->subjects[i].name = is_folder ? "<folder>" : without_user(pool, name, user);
    }
}

void redact(struct pool *pool, struct profile *profile)
{
    struct profile_job *job = &profile->job;
    const char *user = job->user;
    redact_files(pool, profile, user);
    job->name = job->user = job->account = job->command = job->directory = job->profile = "";
    for (size_t i = 0; i < profile->note_count; i++)
        profile->notes[i].text = message(pool, profile->notes[i].text, user);
    for (size_t i = 0; i < profile->step_count; i++) {
        profile->steps[i].profile = "";
        profile->steps[i].program = text_basename(profile->steps[i].program);
    }
    for (size_t i = 0; i < profile->rank_count; i++)
        profile->ranks[i].program = text_basename(profile->ranks[i].program);
    redact_code(pool, profile, user);
}

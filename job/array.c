#include "job/array.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/files.h"
#include "common/process.h"
#include "database/profile.h"
#include "job/folder.h"
#include "job/lease.h"
#include "job/readers.h"

#define STALE_NAME ".stale"
#define LEASE_SECONDS 120
/* Up to this many elements, each renews the report. */
#define ALWAYS_RENEWED 64

struct array_element *array_list(const char *folder, size_t *count)
{
    struct listing listing;
    listing_read(&listing, AT_FDCWD, folder);
    struct array_element *elements = calloc((size_t)listing.count + 1, sizeof *elements);
    *count = 0;
    for (int i = 0; elements && i < listing.count; i++) {
        const char *name = LISTING_NAME(listing, i);
        struct array_element *element = &elements[*count];
        struct error ignored;
        if (name[0] >= '0' && name[0] <= '9' &&
            path_format(element->profile, &ignored, "%s/%s/" PROFILE_FILE_NAME, folder, name) == 0 &&
            access(element->profile, F_OK) == 0) {
            SET_TEXT(element->index, name);
            ++*count;
        }
    }
    listing_free(&listing);
    if (*count)
        return elements;
    free(elements);
    return nullptr;
}

/* Each renewal lists every element, so a large array gets one each time that it has grown by a
 * fraction. Counting names is cheap beside that. */
static bool is_due(const struct facts *facts)
{
    struct listing listing;
    listing_read(&listing, AT_FDCWD, facts->array_folder);
    uint64_t count = 0, stride = 1;
    for (int i = 0; i < listing.count; i++)
        count += LISTING_NAME(listing, i)[0] >= '0' && LISTING_NAME(listing, i)[0] <= '9';
    listing_free(&listing);
    while (stride * ALWAYS_RENEWED < count)
        stride *= 2;
    return count >= facts->array_size || count % stride == 0;
}

struct renewal {
    const char *folder;
    uint64_t deadline;
};

static int write_array(void *argument, FILE *out, struct error *error)
{
    const struct renewal *renewal = argument;
    size_t count;
    struct array_element *elements = array_list(renewal->folder, &count);
    struct report_element *rows = calloc(count + 1, sizeof *rows);
    for (size_t i = 0; rows && i < count; i++)
        rows[i] = (struct report_element){elements[i].index, elements[i].profile};
    int result = rows ? report_write_array(&(struct report_array){rows, count, renewal->deadline}, out, error)
                      : error_errno(error, "cannot list the array");
    free(rows);
    free(elements);
    return result;
}

int array_update_report(const struct job_context *context, const struct facts *facts, uint64_t deadline,
                        struct error *error)
{
    const char *folder = facts->array_folder;
    /* Half of what is left, for the report must still be written and the site's command run. */
    uint64_t now = process_now();
    struct renewal renewal = {folder, deadline > now ? now + (deadline - now) / 2 : now};
    char stale[PATH_MAX], lease_path[PATH_MAX];
    if (!is_due(facts))
        return 0;
    if (path_format(stale, error, "%s/" STALE_NAME, folder) < 0 ||
        path_format(lease_path, error, "%s/." LEASE_NAME, folder) < 0 ||
        file_replace(AT_FDCWD, stale, "", 0, 0600, error) < 0)
        return -1;
    /* Elements that end together leave the work to one of them. */
    int result = 0;
    while (result == 0 && access(stale, F_OK) == 0) {
        struct lease lease;
        int taken = lease_take(&lease, lease_path, LEASE_SECONDS, error);
        if (taken <= 0)
            return taken;
        unlink(stale);
        result = folder_write(folder, REPORT_TEXT_NAME, write_array, &renewal, error);
        lease_release(&lease);
        if (process_now() >= renewal.deadline)
            break;
    }
    return result == 0 && context->policy ? readers_grant(context->policy, folder, error) : result;
}

#include "job/order.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "common/util.h"
#include "job/exchange.h"

const char *order_verb(enum order order)
{
    return order == ORDER_PAUSE ? "pause" : "resume";
}

void order_read(const char *folder, const char *name, char text[ORDER_TEXT_SIZE])
{
    char path[PATH_MAX];
    struct error ignored;
    if (path_format(path, &ignored, "%s/%s", folder, name) < 0 ||
        file_read(AT_FDCWD, path, text, ORDER_TEXT_SIZE, &ignored) < 0)
        text[0] = '\0';
}

int order_write(const char *folder, const char *name, const char *text, struct error *error)
{
    char path[PATH_MAX];
    return path_format(path, error, "%s/%s", folder, name) < 0
               ? -1
               : file_replace(AT_FDCWD, path, text, strlen(text), 0600, error);
}

static int steer_file(int fd, enum order order)
{
    /* One with no magic yet reads the order itself, and may have no block behind its first page.
     * A finished one can be joined again, as by each task that pbsdsh starts on a node. */
    struct raw_file_header seen;
    if (pread(fd, &seen, sizeof seen, 0) != sizeof seen || seen.magic != RAW_MAGIC)
        return 0;
    struct raw_file_header *header = mmap(nullptr, sizeof *header, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (header == MAP_FAILED)
        return -1;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    steering_obey(&header->steering, order,
                  steering_age(header, (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec));
    return munmap(header, sizeof *header);
}

int order_steer_ranks(const char *folder, enum order order, struct error *error)
{
    struct listing listing;
    if (listing_read(&listing, AT_FDCWD, folder) < 0)
        return error_errno(error, "cannot read %s", folder);
    int result = 0;
    for (int i = 0; i < listing.count; i++) {
        char path[PATH_MAX];
        if (!has_suffix(LISTING_NAME(listing, i), RAW_SUFFIX) ||
            path_format(path, error, "%s/%s", folder, LISTING_NAME(listing, i)) < 0)
            continue;
        int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
        if (fd < 0 ? errno != ENOENT : steer_file(fd, order) < 0)
            result = error_errno(error, "cannot steer %s", path);
        if (fd >= 0)
            close(fd);
    }
    listing_free(&listing);
    return result;
}

/* Hidden, so that it does not keep the exchange. A requeued job starts afresh. */
static void name_shared_order(char name[NAME_MAX], const struct facts *facts)
{
    snprintf(name, NAME_MAX, EXCHANGE_NAME "/." ORDER_FILE "-%" PRIu64, facts->attempt);
}

int order_give(const struct job_context *context, const char *private, const struct facts *facts,
               enum order order, struct error *error)
{
    const char text[] = {(char)order, '\0'};
    if (order_write(private, ORDER_FILE, text, error) < 0 || order_steer_ranks(private, order, error) < 0)
        return -1;
    char name[NAME_MAX], shared[ORDER_TEXT_SIZE];
    name_shared_order(name, facts);
    order_read(facts->results, name, shared);
    struct error cause;
    if (facts->results[0] && strcmp(shared, text) != 0 && order_write(facts->results, name, text, &cause) < 0)
        context->say("nodes that the job has not used yet will not follow: %s", cause.text);
    return 0;
}

static void inherit(const char *private, const char *folder, const char *name)
{
    char text[ORDER_TEXT_SIZE], own[ORDER_TEXT_SIZE];
    struct error ignored;
    order_read(folder, name, text);
    order_read(private, ORDER_FILE, own);
    if (text[0] && !own[0])
        order_write(private, ORDER_FILE, text, &ignored);
}

void order_inherit_on_node(const char *private)
{
    char job_folder[PATH_MAX], name[PATH_MAX];
    struct error ignored;
    struct listing tags;
    path_parent(job_folder, private);
    listing_read(&tags, AT_FDCWD, job_folder);
    for (int i = 0; i < tags.count; i++)
        if (path_format(name, &ignored, "%s/" ORDER_FILE, LISTING_NAME(tags, i)) == 0)
            inherit(private, job_folder, name);
    listing_free(&tags);
}

void order_inherit_from_results(const char *private, const struct facts *facts)
{
    char name[NAME_MAX];
    name_shared_order(name, facts);
    inherit(private, facts->results, name);
}

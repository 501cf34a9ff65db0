/* Pausing and resuming a `rankprof run`. The order lies in the spool that its hosts share. Only a host itself
 * can steer its ranks, so one `rankprof run` on each looks for new orders, and notes the last that it obeyed.
 */
#include <errno.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "common/process.h"
#include "job/exchange.h"
#include "job/order.h"
#include "job/standalone.h"

#define OBEYED_FILE "obeyed"
#define WATCHER_FILE "watcher"
#define ANSWER_SECONDS (4 * STANDALONE_WATCH_SECONDS)

static int obey(const char *host_folder, const char *text, struct error *error)
{
    return order_steer_ranks(host_folder, (enum order)text[0], error) < 0
               ? -1
               : order_write(host_folder, OBEYED_FILE, text, error);
}

static bool has_obeyed(const char *host_folder, const char *text)
{
    char obeyed[ORDER_TEXT_SIZE];
    order_read(host_folder, OBEYED_FILE, obeyed);
    return strcmp(obeyed, text) == 0;
}

bool standalone_watch(struct standalone *run)
{
    char spool[PATH_MAX], own[PATH_MAX], mark[PATH_MAX], text[ORDER_TEXT_SIZE];
    struct error ignored;
    if (exchange_path(spool, run->facts.results, STANDALONE_SPOOL, &ignored) < 0 ||
        path_format(own, &ignored, "%s/%s", spool, run->facts.node) < 0 ||
        path_format(mark, &ignored, "%s/" WATCHER_FILE, own) < 0)
        return false;
    if (!run->watches && mknod(mark, S_IFREG | 0600, 0) < 0)
        return errno == ENOENT; /* no rank on this host has been measured yet */
    run->watches = true;
    order_read(spool, ORDER_FILE, text);
    if (text[0] && !has_obeyed(own, text))
        obey(own, text, &ignored);
    return true;
}

/* Returns how many hosts have not obeyed, and names the first. */
static int count_silent(const char *spool, const struct listing *hosts, const char *text, const char **first)
{
    int count = 0;
    for (int i = hosts->count; i-- > 0;) {
        char folder[PATH_MAX];
        struct error ignored;
        if (path_format(folder, &ignored, "%s/%s", spool, LISTING_NAME(*hosts, i)) < 0 ||
            has_obeyed(folder, text))
            continue;
        *first = LISTING_NAME(*hosts, i);
        count++;
    }
    return count;
}

static int await_hosts(const char *spool, const char *text, struct error *error)
{
    struct listing hosts;
    standalone_list_hosts(&hosts, spool);
    const char *first = nullptr;
    int silent;
    uint64_t deadline = process_deadline_in(ANSWER_SECONDS);
    for (unsigned pause = 50;
         (silent = count_silent(spool, &hosts, text, &first)) && process_now() < deadline;)
        process_pause(&pause, 250);
    if (silent)
        error_set(error,
                  "%d of the run's %d hosts did not answer, the first being %s. If ranks still run there, "
                  "give this command on that host",
                  silent, hosts.count, first);
    listing_free(&hosts);
    return silent ? -1 : 0;
}

int standalone_steer(const struct facts *facts, enum order order, struct error *error)
{
    char spool[PATH_MAX], own[PATH_MAX], text[ORDER_TEXT_SIZE];
    struct utsname here;
    struct timespec now;
    uname(&here);
    if (strcmp(facts->node, here.nodename) == 0 && !standalone_is_running(facts))
        return error_set(error, "the run in %s has ended", facts->results);
    /* The instant makes a second resume a new order. */
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(text, sizeof text, "%c%u.%09u", order, (unsigned)now.tv_sec, (unsigned)now.tv_nsec);
    if (exchange_path(spool, facts->results, STANDALONE_SPOOL, error) < 0 ||
        path_format(own, error, "%s/%s", spool, here.nodename) < 0 ||
        order_write(spool, ORDER_FILE, text, error) < 0 ||
        (access(own, F_OK) == 0 && obey(own, text, error) < 0))
        return -1;
    return await_hosts(spool, text, error);
}

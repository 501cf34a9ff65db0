/* Pausing and resuming a `rankprof run`. The order lies in the spool that its hosts share. Only a host itself
 * can steer its ranks, so one `rankprof run` on each looks for new orders, and notes the last it obeyed. */
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "common/process.h"
#include "job/exchange.h"
#include "job/order.h"
#include "job/standalone.h"

#define OBEYED_FILE "obeyed"
#define WATCHER_PREFIX ".watcher@"
#define ANSWER_SECONDS (4 * STANDALONE_WATCH_SECONDS)

static int obey(const char *host_folder, const char *text, struct error *error)
{
    return order_steer_ranks(host_folder, (enum order)text[0], error) < 0
               ? -1
               : order_write(host_folder, OBEYED_FILE, text, error);
}

bool standalone_watch(struct standalone *run)
{
    char spool[PATH_MAX], own[PATH_MAX], mark[PATH_MAX], text[ORDER_TEXT_SIZE], obeyed[ORDER_TEXT_SIZE];
    struct error ignored;
    if (exchange_path(spool, run->facts.results, STANDALONE_SPOOL, &ignored) < 0 ||
        path_format(own, &ignored, "%s/%s", spool, run->facts.node) < 0 ||
        path_format(mark, &ignored, "%s/" WATCHER_PREFIX "%s", spool, run->facts.node) < 0)
        return false;
    if (!run->watches && symlink("rankprof", mark) < 0)
        return false;
    run->watches = true;
    order_read(spool, ORDER_FILE, text);
    if (!text[0])
        return true;
    order_read(own, OBEYED_FILE, obeyed);
    if (strcmp(obeyed, text) != 0)
        obey(own, text, &ignored);
    return true;
}

/* Returns how many hosts have not obeyed, and names the first. An earlier order of the same kind will do, as
 * the command may have to be given on several. */
static int count_silent(const char *spool, const struct listing *hosts, const char *text, const char **first)
{
    int count = 0;
    for (int i = hosts->count; i-- > 0;) {
        char name[PATH_MAX], obeyed[ORDER_TEXT_SIZE];
        snprintf(name, sizeof name, "%s/" OBEYED_FILE, LISTING_NAME(*hosts, i));
        order_read(spool, name, obeyed);
        if (obeyed[0] == text[0])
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

#include "job/exchange.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int exchange_path(char path[PATH_MAX], const char *folder, const char *name, struct error *error)
{
    return path_format(path, error, "%s/" EXCHANGE_NAME "/%s", folder, name);
}

int exchange_node_path(char path[PATH_MAX], const struct facts *facts, const char *suffix,
                       struct error *error)
{
    return path_format(path, error, "%s/" EXCHANGE_NAME "/%s@%s.%s.%" PRIu64 "%s", facts->results, facts->tag,
                       basename(facts->node), facts->id, facts->attempt, suffix);
}

static int write_state(const struct facts *facts, const char *suffix, struct error *error)
{
    char path[PATH_MAX];
    return exchange_node_path(path, facts, suffix, error) < 0 ? -1
                                                              : facts_write(facts, AT_FDCWD, path, error);
}

static void remove_state(const struct facts *facts, const char *suffix)
{
    char path[PATH_MAX];
    struct error ignored;
    if (exchange_node_path(path, facts, suffix, &ignored) == 0)
        unlink(path);
}

int exchange_register(const struct facts *facts, struct error *error)
{
    if (write_state(facts, NODE_RUNNING, error) < 0)
        return -1;
    remove_state(facts, NODE_MISSING);
    return 0;
}

int exchange_mark_done(const struct facts *facts, struct error *error)
{
    char from[PATH_MAX], to[PATH_MAX];
    if (exchange_node_path(to, facts, NODE_DONE, error) < 0)
        return -1;
    /* One rename, so that no listing shows two states. A merge may have given the node up meanwhile. */
    if ((exchange_node_path(from, facts, NODE_RUNNING, error) == 0 && rename(from, to) == 0) ||
        (exchange_node_path(from, facts, NODE_MISSING, error) == 0 && rename(from, to) == 0))
        return 0;
    return write_state(facts, NODE_DONE, error);
}

void exchange_withdraw(const struct facts *facts)
{
    remove_state(facts, NODE_PART);
    remove_state(facts, NODE_RUNNING);
    remove_state(facts, NODE_MISSING);
}

static bool is_a(const char *name, const char *suffix)
{
    return name[0] != '.' && has_suffix(name, suffix);
}

bool exchange_open(struct exchange *exchange, const char *folder)
{
    char path[PATH_MAX];
    struct error ignored;
    *exchange = (struct exchange){.fd = -1};
    /* Opening anew is also what makes NFS check its cached listing. */
    if (exchange_path(path, folder, "", &ignored) == 0)
        exchange->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (exchange->fd < 0)
        return false;
    listing_read(&exchange->names, exchange->fd, ".");
    for (int i = 0; i < exchange->names.count; i++) {
        const char *name = LISTING_NAME(exchange->names, i);
        exchange->running += is_a(name, NODE_RUNNING);
        exchange->missing += is_a(name, NODE_MISSING);
        exchange->done += is_a(name, NODE_DONE);
        exchange->parts += is_a(name, NODE_PART);
    }
    return true;
}

void exchange_close(struct exchange *exchange)
{
    listing_free(&exchange->names);
    if (exchange->fd >= 0)
        close(exchange->fd);
    *exchange = (struct exchange){.fd = -1};
}

static bool lists(const struct exchange *exchange, const char *suffix)
{
    for (int i = 0; i < exchange->names.count; i++)
        if (is_a(LISTING_NAME(exchange->names, i), suffix))
            return true;
    return false;
}

bool exchange_awaits(const struct exchange *exchange, uint64_t attempt)
{
    char suffix[64];
    snprintf(suffix, sizeof suffix, ".%" PRIu64 NODE_RUNNING, attempt);
    return lists(exchange, suffix);
}

bool exchange_awaits_node(const struct facts *facts)
{
    char path[PATH_MAX];
    struct error ignored;
    struct exchange exchange;
    bool awaits = exchange_open(&exchange, facts->results) &&
                  exchange_node_path(path, facts, NODE_RUNNING, &ignored) == 0 &&
                  lists(&exchange, strrchr(path, '@'));
    exchange_close(&exchange);
    return awaits;
}

static bool is_pending(const char *name)
{
    return is_a(name, NODE_RUNNING) || is_a(name, NODE_MISSING);
}

bool exchange_read_pending(const struct exchange *exchange, int index, struct facts *facts)
{
    const char *name = LISTING_NAME(exchange->names, index);
    struct error ignored;
    return is_pending(name) && facts_read(facts, exchange->fd, name, &ignored) == 0;
}

static uint64_t attempt_in(const char *name)
{
    const char *dot = memrchr(name, '.', (size_t)(strrchr(name, '.') - name));
    return dot ? strtoull(dot + 1, nullptr, 10) : 0;
}

int exchange_read_facts(const struct exchange *exchange, const char *folder, struct facts *facts,
                        struct error *error)
{
    bool found = false;
    error_set(error, "no node of the job has left anything in %s", folder);
    for (int i = 0; i < exchange->names.count; i++) {
        const char *name = LISTING_NAME(exchange->names, i);
        if ((is_pending(name) || is_a(name, NODE_DONE)) && (!found || attempt_in(name) > facts->attempt))
            found = facts_read(facts, exchange->fd, name, error) == 0 || found;
    }
    if (!found)
        return -1;
    SET_TEXT(facts->results, folder);
    if (facts->array_folder[0])
        path_parent(facts->array_folder, folder);
    return 0;
}

static void with_suffix(char renamed[PATH_MAX], const char *name, const char *suffix)
{
    snprintf(renamed, PATH_MAX, "%.*s%s", (int)(strrchr(name, '.') - name), name, suffix);
}

void exchange_settle(const struct exchange *exchange)
{
    for (int i = 0; i < exchange->names.count; i++) {
        const char *name = LISTING_NAME(exchange->names, i);
        char other[PATH_MAX];
        if (is_a(name, NODE_DONE)) {
            with_suffix(other, name, NODE_PART);
            unlinkat(exchange->fd, other, 0);
            unlinkat(exchange->fd, name, 0);
        } else if (is_a(name, NODE_RUNNING)) {
            with_suffix(other, name, NODE_MISSING);
            renameat(exchange->fd, name, exchange->fd, other);
        }
    }
}

void exchange_remove_if_idle(const char *folder)
{
    struct exchange exchange;
    if (!exchange_open(&exchange, folder))
        return;
    /* Besides the claim, there may be hidden files that killed processes were writing. */
    bool idle = true;
    for (int i = 0; i < exchange.names.count; i++) {
        const char *name = LISTING_NAME(exchange.names, i);
        idle &= name[0] == '.' || strcmp(name, CLAIM_NAME) == 0;
    }
    for (int i = 0; idle && i < exchange.names.count; i++)
        unlinkat(exchange.fd, LISTING_NAME(exchange.names, i), 0);
    exchange_close(&exchange);

    char path[PATH_MAX];
    struct error ignored;
    if (idle && exchange_path(path, folder, "", &ignored) == 0)
        rmdir(path);
}

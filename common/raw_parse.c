/* Parses a raw file, and trusts nothing in it: every link is checked, and no record is visited twice. */
#include "common/raw.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/raw_steering.h"
#include "common/util.h"

/* 146 years. More is damage, and less cannot overflow when two are added. */
#define TIME_MAX (UINT64_C(1) << 62)

struct pending_node {
    uint32_t link, parent;
};

struct index_entry {
    uint32_t link, index;
};

struct parser {
    const char *bytes;
    size_t size;
    struct raw_file_header header;
    struct raw *raw;
    const char *fault;
    uint8_t *visited; /* a bit for every 8 bytes */
    struct pending_node *pending;
    size_t pending_count;
    struct index_entry *module_index, *slot_index;
    uint64_t cpu_time, tracked_time, program_time;
    uint32_t unsampled_root, truncated_root, blocked_root;
};

typedef void visitor(struct parser *parser, const struct raw_file_node *node, uint32_t parent);

static bool require(struct parser *parser, bool condition, const char *fault)
{
    if (!condition && !parser->fault)
        parser->fault = fault;
    return !parser->fault;
}

static bool take_record(struct parser *parser, uint32_t link, void *record, size_t size)
{
    if (!require(parser, link % 8 == 0 && link >= sizeof parser->header && link + size <= parser->size,
                 "a link leads outside the file"))
        return false;
    for (size_t word = link / 8; word < (link + size) / 8; word++) {
        if (!require(parser, !(parser->visited[word / 8] & 1 << word % 8), "two records overlap"))
            return false;
        parser->visited[word / 8] |= 1 << word % 8;
    }
    memcpy(record, parser->bytes + link, size);
    return true;
}

static void push(struct parser *parser, uint32_t link, uint32_t parent)
{
    if (link)
        parser->pending[parser->pending_count++] = (struct pending_node){link, parent};
}

static void walk(struct parser *parser, uint32_t root, uint32_t parent, visitor *visit)
{
    push(parser, root, parent);
    while (parser->pending_count && !parser->fault) {
        struct pending_node next = parser->pending[--parser->pending_count];
        struct raw_file_node node;
        if (!take_record(parser, next.link, &node, sizeof node) ||
            !require(parser, node.key, "a record is blank"))
            return;
        push(parser, node.siblings[0], next.parent);
        push(parser, node.siblings[1], next.parent);
        visit(parser, &node, next.parent);
    }
}

static int compare_links(const void *left, const void *right)
{
    uint32_t a = ((const struct index_entry *)left)->link, b = ((const struct index_entry *)right)->link;
    return (a > b) - (a < b);
}

static uint32_t find_index(struct parser *parser, const struct index_entry *index, size_t count,
                           uint64_t link)
{
    struct index_entry wanted = {.link = (uint32_t)link};
    const struct index_entry *found = bsearch(&wanted, index, count, sizeof *index, compare_links);
    require(parser, found && link == wanted.link, "a call path names an unknown module or thread");
    return found ? found->index : 0;
}

static uint32_t add_context(struct raw *raw, uint32_t parent, uint32_t module, uint64_t address)
{
    raw->contexts[raw->context_count] = (struct raw_context){parent, module, address};
    return (uint32_t)raw->context_count++;
}

static uint32_t special_root(struct parser *parser, uint32_t module)
{
    uint32_t *root = module == RAW_UNSAMPLED ? &parser->unsampled_root
                     : module == RAW_BLOCKED ? &parser->blocked_root
                                             : &parser->truncated_root;
    if (*root == RAW_NO_PARENT)
        *root = add_context(parser->raw, RAW_NO_PARENT, module, 0);
    return *root;
}

static bool plausible(struct parser *parser, uint64_t time)
{
    return require(parser, time < TIME_MAX, "a time is out of range");
}

static void add_value(struct parser *parser, uint32_t context, uint32_t thread, uint64_t time)
{
    if (!time || !plausible(parser, time) || !plausible(parser, parser->cpu_time + time))
        return;
    parser->cpu_time += time;
    parser->raw->values[parser->raw->value_count++] = (struct raw_value){context, thread, time};
}

static void add_unplaced(struct parser *parser, uint32_t module, uint32_t thread, uint64_t time)
{
    if (time)
        add_value(parser, special_root(parser, module), thread, time);
}

static void visit_module(struct parser *parser, const struct raw_file_node *node, uint32_t)
{
    struct raw *raw = parser->raw;
    struct raw_file_module record;
    size_t fixed_size = offsetof(struct raw_file_module, path);
    if (!node->link || !take_record(parser, node->link, &record, fixed_size))
        return;
    const char *path = parser->bytes + node->link + fixed_size;
    size_t room = parser->size - node->link - fixed_size;
    if (!require(parser,
                 record.build_id_size <= RAW_BUILD_ID_MAX && memchr(path, '\0', MIN(room, RAW_PATH_SIZE)),
                 "a module's record is malformed"))
        return;

    struct raw_module *module = &raw->modules[raw->module_count];
    *module = (struct raw_module){.path = strdup(path),
                                  .build_id_size = record.build_id_size,
                                  .file_size = record.file_size,
                                  .file_mtime = record.file_mtime};
    if (!require(parser, module->path, "out of memory"))
        return;
    memcpy(module->build_id, record.build_id, record.build_id_size);
    parser->module_index[raw->module_count] = (struct index_entry){node->link, (uint32_t)raw->module_count};
    raw->module_count++;

    bool is_first = node->link == parser->header.first_program;
    if (record.sampled_time > parser->program_time || (is_first && !parser->program_time)) {
        parser->program_time = record.sampled_time;
        raw->program = module->path;
    }
}

static uint32_t module_of(struct parser *parser, uint64_t owner)
{
    static const uint32_t placeholders[] = {[RAW_OWNER_TRUNCATED] = RAW_TRUNCATED,
                                            [RAW_OWNER_ANONYMOUS] = RAW_ANONYMOUS,
                                            [RAW_OWNER_UNSAMPLED] = RAW_UNSAMPLED,
                                            [RAW_OWNER_BLOCKED] = RAW_BLOCKED,
                                            [RAW_OWNER_OVERHEAD] = RAW_OVERHEAD};
    if (owner != RAW_OWNER_SLOT && owner < ARRAY_SIZE(placeholders))
        return placeholders[owner];
    return find_index(parser, parser->module_index, parser->raw->module_count, owner * RAW_RECORD_ALIGNMENT);
}

static void read_forms(struct parser *parser)
{
    struct raw *raw = parser->raw;
    for (const uint32_t *link = parser->header.forms; raw->form_count < RAW_FORMS && *link; link++) {
        struct raw_form *form = &raw->forms[raw->form_count];
        if (!take_record(parser, *link, form, sizeof *form))
            return;
        bool ends = !form->ledger[sizeof form->ledger - 1];
        for (const struct raw_column *column = form->columns; column < form->columns + RAW_COLUMNS; column++)
            ends = ends && !column->name[sizeof column->name - 1] && !column->unit[sizeof column->unit - 1];
        raw->form_count += require(parser, ends, "a form is malformed");
    }
}

static bool take_amounts(struct parser *parser, uint32_t link, uint64_t form, uint64_t amounts[RAW_COLUMNS])
{
    memset(amounts, 0, RAW_COLUMNS * sizeof *amounts);
    return require(parser, form < parser->raw->form_count, "some amounts have no form") &&
           take_record(parser, link, amounts, raw_form_width(&parser->raw->forms[form]) * sizeof *amounts);
}

static void visit_amounts(struct parser *parser, uint32_t link, uint64_t address, uint32_t context)
{
    struct raw *raw = parser->raw;
    struct raw_amounts found = {.form = address >> 32, .context = context};
    found.thread = find_index(parser, parser->slot_index, raw->thread_count, (uint32_t)address);
    if (link && require(parser, context != RAW_NO_PARENT, "a value has no call path") &&
        take_amounts(parser, link, found.form, found.amounts))
        raw->amounts[raw->amounts_count++] = found;
}

static void visit_entry(struct parser *parser, const struct raw_file_node *node, uint32_t)
{
    struct raw *raw = parser->raw;
    struct raw_file_entry head;
    struct raw_entry entry;
    if (!node->link || !take_record(parser, node->link, &head, sizeof head) ||
        !take_amounts(parser, node->link + sizeof head, head.form, entry.amounts))
        return;
    size_t name = node->link + sizeof head + raw_form_width(&raw->forms[head.form]) * sizeof *head.amounts;
    entry.form = head.form;
    entry.number = head.number;
    entry.thread = head.slot ? find_index(parser, parser->slot_index, raw->thread_count, head.slot) : 0;
    if (!require(parser, memchr(parser->bytes + name, '\0', MIN(parser->size - name, RAW_PATH_SIZE)),
                 "an entry's name has no end"))
        return;
    entry.name = strdup(parser->bytes + name);
    raw->entries[raw->entry_count++] = entry;
    require(parser, entry.name, "out of memory");
}

static void visit_path(struct parser *parser, const struct raw_file_node *node, uint32_t parent)
{
    struct raw *raw = parser->raw;
    uint64_t owner = node->key >> RAW_ADDRESS_BITS;
    uint64_t address = node->key - RAW_PATH_KEY(owner, 0);
    if (owner == RAW_OWNER_SLOT) {
        uint32_t thread = find_index(parser, parser->slot_index, raw->thread_count, address);
        if (require(parser, parent != RAW_NO_PARENT, "a value has no call path"))
            add_value(parser, parent, thread, node->time);
    } else if (owner == RAW_OWNER_AMOUNTS) {
        visit_amounts(parser, node->link, address, parent);
    } else if (owner == RAW_OWNER_TRUNCATED || owner == RAW_OWNER_UNSAMPLED || owner == RAW_OWNER_BLOCKED) {
        if (require(parser, parent == RAW_NO_PARENT, "a call path is truncated in its middle"))
            push(parser, node->link, special_root(parser, module_of(parser, owner)));
    } else {
        push(parser, node->link, add_context(raw, parent, module_of(parser, owner), address));
    }
}

static void visit_track(struct parser *parser, const struct raw_file_node *node, uint32_t thread)
{
    uint64_t owner = node->key >> RAW_ADDRESS_BITS, activity = node->key - RAW_PATH_KEY(owner, 0);
    struct raw_file_track record;
    if (!node->link || !take_record(parser, node->link, &record, sizeof record) ||
        !require(parser, record.widenings <= RAW_WIDENINGS_MAX && activity < ACTIVITY_COUNT,
                 "a timeline is malformed"))
        return;
    struct raw_track *track = &parser->raw->tracks[parser->raw->track_count++];
    *track =
        (struct raw_track){thread, module_of(parser, owner), activity, RAW_MIN_SHIFT + record.widenings, {}};
    memcpy(track->cpu_time, record.times[record.widenings % 2], sizeof track->cpu_time);
    for (size_t i = 0; i < RAW_BINS && plausible(parser, track->cpu_time[i]); i++)
        plausible(parser, parser->tracked_time += track->cpu_time[i]);
}

static void visit_busy(struct parser *parser, const struct raw_file_node *node, uint32_t)
{
    if (require(parser, node->key <= UINT16_MAX, "a count of cores is out of range") &&
        plausible(parser, node->time))
        parser->raw->busy[parser->raw->busy_count++] = (struct raw_busy){(uint32_t)node->key, node->time};
}

static void read_slots(struct parser *parser)
{
    struct raw *raw = parser->raw;
    struct raw_file_slot slot = parser->header.first_slot;
    uint32_t link = offsetof(struct raw_file_header, first_slot);
    do {
        uint32_t thread = (uint32_t)raw->thread_count++;
        parser->slot_index[thread] = (struct index_entry){link, thread};
        raw->threads[thread] =
            (struct raw_thread){slot.samples, slot.preemptions, slot.cpu_count, slot.first_cpu};
        raw->end = MAX(raw->end, slot.last_seen);
        if (plausible(parser, slot.unsampled) && plausible(parser, slot.carried))
            add_unplaced(parser, RAW_UNSAMPLED, thread, slot.unsampled + slot.carried);
        add_unplaced(parser, RAW_TRUNCATED, thread, slot.unrecorded);
        walk(parser, slot.tracks, thread, visit_track);
        link = slot.next;
    } while (link && take_record(parser, link, &slot, sizeof slot));
}

static uint64_t less(uint64_t amount, uint64_t part)
{
    return amount - MIN(amount, part);
}

static void read_pauses(struct parser *parser)
{
    const struct raw_file_steering *steering = &parser->header.steering;
    struct raw *raw = parser->raw;
    uint64_t life = raw->end - raw->start;
    raw->steering_word = steering->word;
    raw->steering_delay = steering->delay;
    raw->steering_limit = steering->limit;
    raw->paused_time = MIN(steering->paused_time, life);
    /* Otherwise the word can hold pauses that were ordered after the rank was killed. */
    if (steering->word & RAW_PAUSED && !(steering->word & RAW_PAUSED_BY_DELAY && life > steering->delay))
        raw->paused_time = MAX(raw->paused_time, less(life, steering_measured_by(steering->word, life)));
    if (plausible(parser, steering->paused_cpu_time))
        raw->paused_cpu_time = steering->paused_cpu_time;
    if (raw->paused_time || raw->paused_cpu_time)
        raw->paused_by = (steering->reasons | steering->word) & RAW_PAUSED;
    if (steering->word & RAW_PAUSED && (raw->paused_by || !raw->finished))
        raw->paused_by |= RAW_PAUSED_AT_END;
}

/* Descendants that the collector could not enter, and the last moments of those that it did. */
static void add_family_time(struct parser *parser)
{
    const struct raw_file_header *header = &parser->header;
    struct raw *raw = parser->raw;
    if (!header->launched && plausible(parser, header->family_cpu_time)) {
        uint64_t rest = less(less(header->family_cpu_time, parser->cpu_time), raw->paused_cpu_time);
        bool never_measured = raw->paused_time && raw->paused_time == raw->end - raw->start;
        uint64_t paused = never_measured ? rest : MIN(rest, header->steering.paused_unentered_time);
        raw->paused_cpu_time += paused;
        add_unplaced(parser, RAW_UNSAMPLED, 0, rest - paused);
        uint64_t kernel_rest =
            less(less(header->family_kernel_time, raw->kernel_time), header->steering.paused_kernel_time);
        raw->kernel_time += raw->paused_time ? MIN(kernel_rest, rest - paused) : kernel_rest;
    }
    raw->kernel_time = MIN(raw->kernel_time, parser->cpu_time);
}

static void copy_header(struct parser *parser)
{
    const struct raw_file_header *header = &parser->header;
    struct raw *raw = parser->raw;
    require(parser, memchr(header->task.step, '\0', sizeof header->task.step), "its step has no name");
    raw->task = header->task;
    raw->program = "";
    raw->rate = header->rate;
    raw->troubles = header->troubles | (header->withdrawn ? RAW_TROUBLE_SANDBOX : 0);
    raw->analyses = header->analyses;
    raw->finished = header->finished;
    raw->start = header->start;
    raw->end = MAX(header->start, header->end);
    raw->kernel_time = header->kernel_time;
    raw->max_rss = header->max_rss;
    raw->processes = header->processes;
    raw->threads_started = header->threads_started;
    memcpy(raw->cpus, header->cpus, sizeof raw->cpus);
}

/* Records never overlap, so the file's size bounds every count. What is not filled is never touched. */
static bool allocate_arrays(struct parser *parser)
{
    struct raw *raw = parser->raw;
    size_t nodes = parser->size / sizeof(struct raw_file_node);
    size_t records = parser->size / sizeof(struct raw_file_module);
    size_t tracks = parser->size / sizeof(struct raw_file_track) + 1;
    return (parser->visited = calloc(parser->size / 64 + 1, 1)) &&
           (parser->pending = malloc(2 * nodes * sizeof *parser->pending)) &&
           (parser->module_index = malloc(records * sizeof *parser->module_index)) &&
           (parser->slot_index = malloc(records * sizeof *parser->slot_index)) &&
           (raw->modules = malloc(records * sizeof *raw->modules)) &&
           (raw->threads = malloc(records * sizeof *raw->threads)) &&
           (raw->contexts = malloc(nodes * sizeof *raw->contexts)) &&
           (raw->values = malloc(nodes * sizeof *raw->values)) &&
           (raw->tracks = malloc(tracks * sizeof *raw->tracks)) &&
           (raw->busy = malloc(nodes * sizeof *raw->busy)) &&
           (!parser->header.forms[0] || ((raw->forms = malloc(RAW_FORMS * sizeof *raw->forms)) &&
                                         (raw->amounts = malloc(nodes * sizeof *raw->amounts)) &&
                                         (raw->entries = malloc(nodes * sizeof *raw->entries))));
}

static void parse_records(struct parser *parser)
{
    copy_header(parser);
    walk(parser, parser->header.modules, RAW_NO_PARENT, visit_module);
    qsort(parser->module_index, parser->raw->module_count, sizeof *parser->module_index, compare_links);
    read_slots(parser);
    qsort(parser->slot_index, parser->raw->thread_count, sizeof *parser->slot_index, compare_links);
    read_forms(parser);
    walk(parser, parser->header.entries, RAW_NO_PARENT, visit_entry);
    walk(parser, parser->header.paths, RAW_NO_PARENT, visit_path);
    walk(parser, parser->header.busy, RAW_NO_PARENT, visit_busy);
    read_pauses(parser);
    add_family_time(parser);
    plausible(parser, parser->raw->end);
}

struct raw *raw_parse(const void *bytes, size_t size, struct error *error)
{
    struct parser parser = {.bytes = bytes,
                            .size = MIN(size, RAW_SIZE_MAX),
                            .unsampled_root = RAW_NO_PARENT,
                            .truncated_root = RAW_NO_PARENT,
                            .blocked_root = RAW_NO_PARENT};
    if (size >= sizeof parser.header)
        memcpy(&parser.header, bytes, sizeof parser.header);
    if (parser.header.magic != RAW_MAGIC) {
        error_set(error, "%s",
                  parser.header.magic || (size && size < sizeof parser.header)
                      ? "it is not a raw file of this version, or its start is damaged"
                      : "it is empty: the spool was full, or 'ulimit -f' or 'ulimit -v' left no room");
        return nullptr;
    }
    parser.raw = calloc(1, sizeof *parser.raw);
    if (parser.raw && allocate_arrays(&parser))
        parse_records(&parser);
    else
        parser.fault = "out of memory";
    free(parser.visited);
    free(parser.pending);
    free(parser.module_index);
    free(parser.slot_index);
    if (!parser.fault)
        return parser.raw;
    raw_free(parser.raw);
    error_set(error, "it is damaged: %s", parser.fault);
    return nullptr;
}

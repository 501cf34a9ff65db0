/* Every item of the syntax is a row of `keywords`. A row without a function is reserved: it is
 * recognised, and refused as not available. */
#include "common/spec.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/nearest.h"
#include "common/nodeset.h"
#include "common/printable.h"
#include "common/quantity.h"
#include "common/rankset.h"
#include "common/spec_events.h"
#include "common/task.h"
#include "common/util.h"

#define SPACES " \t\r\n"
#define SEPARATORS ",:+;"
#define DURATION_DAYS_MAX 1000
#define PRESET_DEPTH_MAX 8
#define PRESET_USES_MAX 64
#define PRESET_NAME_MAX 63

struct item {
    char text[SPEC_TEXT_SIZE];
    char name[PRESET_NAME_MAX + 2]; /* a longer one is cut, and still matches nothing */
    const char *value;              /* what follows '=', or nullptr */
    bool precedes_event;            /* with a colon between, as half of a name would */
};

enum takes { TAKES_NOTHING, TAKES_VALUE, TAKES_ANY, TAKES_LIST, TAKES_REST };

struct keyword {
    const char *name;
    int (*apply)(struct spec *spec, const char *value, struct error *error);
    enum takes takes;
    unsigned analysis;
    const char *example; /* of a value */
};

static int append_member(char list[SPEC_LIST_SIZE], const char *member, struct error *error)
{
    size_t length = strlen(list);
    if (length + 1 + strlen(member) >= SPEC_LIST_SIZE)
        return error_set(error, "a list has at most %d characters; use ranges", SPEC_LIST_SIZE - 2);
    if (length)
        list[length++] = ',';
    for (; *member; member++)
        if (!strchr(SPACES, *member))
            list[length++] = *member;
    list[length] = '\0';
    return 0;
}

static int add_ranks(struct spec *spec, const char *value, struct error *error)
{
    char inside[SPEC_TEXT_SIZE];
    size_t length = strlen(value);
    if (value[0] == '[' && value[length - 1] == ']') {
        snprintf(inside, sizeof inside, "%.*s", (int)length - 2, value + 1);
        value = inside;
    }
    return rankset_check(value, error) ? -1 : append_member(spec->ranks, value, error);
}

static int add_nodes(struct spec *spec, const char *value, struct error *error)
{
    return nodeset_check_member(value, error) ? -1 : append_member(spec->nodes, value, error);
}

static int set_rate(struct spec *spec, const char *value, struct error *error)
{
    char *unit;
    unsigned long rate = strtoul(value, &unit, 10);
    unit += strspn(unit, SPACES);
    if (!isdigit((unsigned char)*value) || (*unit && strcasecmp(unit, "hz") != 0) || !rate || rate > RATE_MAX)
        return error_set(error, "a rate is a whole number of samples a second, from 1 to %d", RATE_MAX);
    spec->rate = (uint32_t)rate;
    return 0;
}

static int parse_duration(const char *value, uint64_t *milliseconds, struct error *error)
{
    double seconds;
    if (!quantity_parse(value, time_units, &seconds) || seconds > DURATION_DAYS_MAX * 86400.0)
        return error_set(error,
                         "a time is one number and a unit, such as 500ms, 30s, 5m or 1.5h, up to %d days",
                         DURATION_DAYS_MAX);
    *milliseconds = (uint64_t)(seconds * 1000 + 0.999);
    return 0;
}

static int set_delay(struct spec *spec, const char *value, struct error *error)
{
    return parse_duration(value, &spec->delay, error);
}

static int set_duration(struct spec *spec, const char *value, struct error *error)
{
    if (parse_duration(value, &spec->duration, error))
        return -1;
    return spec->duration ? 0
                          : error_set(error, "nothing would be measured; to start paused, write 'paused'");
}

static int set_out(struct spec *spec, const char *value, struct error *error)
{
    if (strlen(value) >= sizeof spec->out)
        return error_set(error, "a folder's path has at most %zu characters", sizeof spec->out - 1);
    for (const char *at = value; *at; at++)
        if (iscntrl((unsigned char)*at))
            return error_set(error, "a folder's path cannot hold a control character");
    snprintf(spec->out, sizeof spec->out, "%s", value);
    return 0;
}

static int refuse_events(struct spec *, const char *, struct error *error)
{
    return error_set(error, "name each event with its period, as in PAPI_TOT_CYC@f200");
}

#define DEFINE_SWITCH(function, statement)                                                                   \
    static int function(struct spec *spec, const char *value, struct error *error)                           \
    {                                                                                                        \
        (void)spec, (void)value, (void)error;                                                                \
        statement;                                                                                           \
        return 0;                                                                                            \
    }
DEFINE_SWITCH(set_shared, spec->shared = true)
DEFINE_SWITCH(set_quiet, spec->quiet = true)
DEFINE_SWITCH(set_paused, spec->paused = true)
DEFINE_SWITCH(set_off, spec->off = true)
DEFINE_SWITCH(measured, ) /* the row's analysis is all there is to note */

static const struct keyword keywords[] = {
    {"hotspots", measured, TAKES_NOTHING, ANALYSIS_HOTSPOTS, nullptr},
    {"summary", measured, TAKES_NOTHING, ANALYSIS_SUMMARY, nullptr},
    {"wallclock", measured, TAKES_NOTHING, ANALYSIS_WALLCLOCK, nullptr},
    {"counters", spec_add_counter_sets, TAKES_ANY, ANALYSIS_COUNTERS, nullptr},
    {"events", refuse_events, TAKES_NOTHING, ANALYSIS_EVENTS, nullptr}, /* written EVENT@PERIOD */
    {"mpi", measured, TAKES_NOTHING, ANALYSIS_MPI, nullptr},
    {"io", measured, TAKES_NOTHING, ANALYSIS_IO, nullptr},
    {"memory", measured, TAKES_NOTHING, ANALYSIS_MEMORY, nullptr},
    {"openmp", measured, TAKES_NOTHING, ANALYSIS_OPENMP, nullptr},
    {"system", nullptr, TAKES_NOTHING, ANALYSIS_SYSTEM, nullptr},
    {"rank", add_ranks, TAKES_LIST, 0, "0-3,7"},
    {"node", add_nodes, TAKES_LIST, 0, "n[01,03]"},
    {"rate", set_rate, TAKES_VALUE, 0, "500"},
    {"delay", set_delay, TAKES_VALUE, 0, "30s"},
    {"duration", set_duration, TAKES_VALUE, 0, "5m"},
    {"paused", set_paused, TAKES_NOTHING, 0, nullptr},
    {"shared", set_shared, TAKES_NOTHING, 0, nullptr},
    {"quiet", set_quiet, TAKES_NOTHING, 0, nullptr},
    {"out", set_out, TAKES_REST, 0, "results-%j"},
    {"off", set_off, TAKES_NOTHING, 0, nullptr},
};

static const struct keyword *find_keyword(const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
        if (strcasecmp(name, keywords[i].name) == 0)
            return &keywords[i];
    return nullptr;
}

static bool is_slurm_keyword(const char *word)
{
    static const char *const names[] = {"all", "none", "task", "energy", "lustre", "network"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (strcasecmp(word, names[i]) == 0)
            return true;
    return false;
}

static size_t trimmed_length(const char *text, size_t length)
{
    while (length && strchr(SPACES, text[length - 1]))
        length--;
    return length;
}

static size_t item_length(const char *text)
{
    size_t length = 0;
    for (bool bracketed = false; text[length]; length++) {
        char symbol = text[length];
        bracketed = symbol == '[' || (bracketed && symbol != ']');
        if (symbol == ':' && text[length + 1] == ':')
            length++;
        else if (!bracketed && strchr(SEPARATORS, symbol))
            break;
    }
    return length;
}

/* The text is shorter than SPEC_TEXT_SIZE. Returns false at its end. */
static bool take_item(const char **text, struct item *item)
{
    const char *start = *text + strspn(*text, SEPARATORS SPACES);
    size_t length = item_length(start);
    const char *equals = memchr(start, '=', length);
    size_t name_length = trimmed_length(start, equals ? (size_t)(equals - start) : length);
    snprintf(item->name, sizeof item->name, "%.*s", (int)name_length, start);

    const struct keyword *keyword = find_keyword(item->name);
    if (equals && keyword && keyword->takes == TAKES_REST)
        length = strlen(start);
    snprintf(item->text, sizeof item->text, "%.*s", (int)trimmed_length(start, length), start);
    item->value = equals ? item->text + (equals - start) + 1 : nullptr;
    if (item->value)
        item->value += strspn(item->value, SPACES);
    *text = start + length;
    item->precedes_event = !equals && **text == ':' && (*text)[strcspn(*text, "@,+;")] == '@';
    return length > 0;
}

struct parser {
    const struct spec_presets *presets;
    int depth, preset_uses;
    struct error *error;
};

static int apply_keyword(struct parser *parser, struct spec *spec, const struct keyword *keyword,
                         const char *value)
{
    if (!keyword->apply)
        return error_set(parser->error, "not available in this release");
    if (keyword->takes == TAKES_NOTHING && value)
        return error_set(parser->error, "%s takes no value", keyword->name);
    if (keyword->example && (!value || !*value))
        return error_set(parser->error, "it needs a value, as in %s=%s", keyword->name, keyword->example);
    spec->analyses |= keyword->analysis;
    return keyword->apply(spec, value, parser->error);
}

/* As perf's page-faults, LLC-load-misses, cycles and instructions. */
static bool looks_like_generic_event(const char *name)
{
    return strcasestr(name, "-faults") || strcasestr(name, "-misses") ||
           strcasecmp(name, "task-clock") == 0 || strcasecmp(name, "cpu-clock") == 0 ||
           strcasestr(name, "cycles") || strcasecmp(name, "instructions") == 0;
}

static int refuse_unknown(const struct parser *parser, const struct item *item, const struct keyword *list)
{
    if (item->precedes_event)
        return error_set(parser->error,
                         "unknown; an event with a ':' goes in brackets, as in [cycles:u]@f200");
    if (is_slurm_keyword(item->text))
        return error_set(parser->error, "this is Slurm's keyword, which goes in a --profile of its own%s",
                         strcasecmp(item->text, "none") == 0 ? "; for no profile, write 'off'" : "");
    if (strpbrk(item->name, SPACES))
        return error_set(parser->error, "unknown; items are separated by ',' ':' '+' or ';'");
    struct nearest nearest = {.typed = item->name};
    for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
        if (keywords[i].analysis != ANALYSIS_EVENTS)
            nearest_consider(&nearest, keywords[i].name);
    const char *name;
    for (size_t i = 0; parser->presets && (name = parser->presets->name(parser->presets->context, i)); i++)
        nearest_consider(&nearest, name);

    const struct keyword *meant = nearest.name ? find_keyword(nearest.name) : nullptr;
    bool is_generic_event = !list && looks_like_generic_event(item->text);
    if (nearest.name && !is_generic_event)
        return error_set(parser->error, "unknown; did you mean '%s%s'%s?", nearest.name,
                         meant && meant->example ? "=" : "",
                         meant && !meant->apply ? ", which is not available in this release" : "");
    if (item->text[0] == '[' || (!item->value && (event_name_is_evident(item->text) ||
                                                  spec_timer_named(item->text) || is_generic_event)))
        return error_set(parser->error, "unknown; if it is an event, give it a period, as in %.60s@f200",
                         item->text);
    if (list && list->apply == add_nodes && !item->value)
        return error_set(parser->error, "unknown; if it is a node, write node=%.60s", item->text);
    return error_set(parser->error, "unknown; the items are hotspots, summary, wallclock, counters, "
                                    "EVENT@PERIOD, mpi, io, memory, openmp, rank=, node=, rate=, delay=, "
                                    "duration=, paused, shared, quiet, out=, off and the names of presets");
}

/* Analyses, events, counter sets and switches add up; a value in `over` replaces the one in spec. */
static int overlay(struct spec *spec, const struct spec *over, struct error *error)
{
    spec->off |= over->off;
    spec->shared |= over->shared;
    spec->quiet |= over->quiet;
    spec->paused |= over->paused;
    spec->analyses |= over->analyses;
    if (over->delay)
        spec->delay = over->delay;
    if (over->duration)
        spec->duration = over->duration;
    if (over->rate)
        spec->rate = over->rate;
    if (over->ranks[0])
        memcpy(spec->ranks, over->ranks, sizeof spec->ranks);
    if (over->nodes[0])
        memcpy(spec->nodes, over->nodes, sizeof spec->nodes);
    if (over->out[0])
        memcpy(spec->out, over->out, sizeof spec->out);
    for (unsigned i = 0; i < over->sampled.count; i++)
        if (event_list_add(&spec->sampled, &over->sampled.events[i], error))
            return -1;
    return over->counter_sets[0] ? spec_add_counter_sets(spec, over->counter_sets, error) : 0;
}

static int parse_onto(struct parser *parser, struct spec *spec, const char *text);

static int apply_preset(struct parser *parser, struct spec *spec, const struct item *item,
                        const struct keyword *list)
{
    const char *text = nullptr;
    struct error no_name;
    if (parser->presets && !item->value && !spec_check_preset_name(item->name, &no_name) &&
        parser->presets->find(parser->presets->context, item->name, &text, parser->error))
        return -1;
    if (!text)
        return refuse_unknown(parser, item, list);
    if (parser->depth == PRESET_DEPTH_MAX || ++parser->preset_uses > PRESET_USES_MAX)
        return error_set(parser->error, "presets name each other in a circle, or too often");
    parser->depth++;
    int status = parse_onto(parser, spec, text);
    parser->depth--;
    return status;
}

/* Presets go straight onto spec and the text's own items after them, so that what is typed wins. */
static int parse_onto(struct parser *parser, struct spec *spec, const char *text)
{
    if (strnlen(text, SPEC_TEXT_SIZE) == SPEC_TEXT_SIZE)
        return error_set(parser->error, "a profile has at most %d characters", SPEC_TEXT_SIZE - 1);
    struct spec typed = {};
    struct item item;
    const struct keyword *list = nullptr; /* the one that a bare number continues */
    while (take_item(&text, &item)) {
        bool is_event = (!item.value || item.text[0] == '[') && strchr(item.text, '@');
        const struct keyword *keyword = find_keyword(item.name);
        int status;
        if (is_event) {
            status = spec_add_event(&typed, item.text, parser->error);
        } else if (list && isdigit((unsigned char)item.text[0])) {
            keyword = list;
            status = list->apply(&typed, item.text, parser->error);
        } else if (keyword) {
            status = apply_keyword(parser, &typed, keyword, item.value);
        } else {
            status = apply_preset(parser, spec, &item, list);
        }
        if (status)
            return error_prefix(parser->error, "%s '%.60s'", parser->depth ? "its item" : "profile item",
                                item.text);
        list = keyword && keyword->takes == TAKES_LIST ? keyword : nullptr;
    }
    return overlay(spec, &typed, parser->error);
}

int spec_parse(struct spec *spec, const char *text, const struct spec_presets *presets, struct error *error)
{
    struct parser parser = {.presets = presets, .error = error};
    struct spec parsed = {};
    if (parse_onto(&parser, &parsed, text)) {
        printable(error->text);
        return -1;
    }
    if (parsed.off)
        parsed = (struct spec){.off = true};
    else if (!parsed.analyses)
        parsed.analyses = ANALYSIS_HOTSPOTS;
    *spec = parsed;
    return 0;
}

static char *put_item(char *end, const char *name, const char *value)
{
    return stpcpy(stpcpy(stpcpy(end, name), value), ",");
}

static char *put_duration(char *end, const char *name, uint64_t milliseconds)
{
    char text[32];
    bool is_whole = milliseconds % 1000 == 0;
    snprintf(text, sizeof text, "%" PRIu64 "%s", is_whole ? milliseconds / 1000 : milliseconds,
             is_whole ? "s" : "ms");
    return milliseconds ? put_item(end, name, text) : end;
}

/* A name after a comma would be an item of its own, so each member says node= again. */
static char *put_nodes(char *end, const char *nodes)
{
    while (*nodes) {
        size_t length = item_length(nodes);
        end = stpcpy(mempcpy(end, nodes, length), ",");
        nodes += length + (nodes[length] == ',');
        if (*nodes && !isdigit((unsigned char)*nodes))
            end = stpcpy(end, "node=");
    }
    return end;
}

static char *put_analysis(char *end, const struct spec *spec, const struct keyword *keyword)
{
    if (keyword->analysis == ANALYSIS_EVENTS) {
        for (unsigned i = 0; i < spec->sampled.count; i++)
            end = stpcpy(event_request_format(&spec->sampled.events[i], end), ",");
        return end;
    }
    if (keyword->analysis != ANALYSIS_COUNTERS || strcmp(spec->counter_sets, DEFAULT_COUNTER_SET) == 0)
        return put_item(end, keyword->name, "");
    if (!strpbrk(spec->counter_sets, SEPARATORS))
        return put_item(end, "counters=", spec->counter_sets);
    return put_item(stpcpy(end, "counters=["), spec->counter_sets, "]");
}

void spec_format(const struct spec *spec, char text[SPEC_TEXT_SIZE])
{
    static_assert(SPEC_TEXT_SIZE > 256 + sizeof spec->ranks + 4 * sizeof spec->nodes + sizeof spec->out +
                                       sizeof spec->counter_sets + (size_t)EVENTS_MAX * EVENT_REQUEST_SIZE,
                  "the longest profile fits, with node= before every name");
    char *end = text, rate[16];
    snprintf(rate, sizeof rate, "%u", spec->rate);
    for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
        if (spec->analyses & keywords[i].analysis)
            end = put_analysis(end, spec, &keywords[i]);
    if (spec->off)
        end = put_item(end, "off", "");
    if (spec->ranks[0])
        end = put_item(end, "rank=", spec->ranks);
    if (spec->nodes[0])
        end = put_nodes(stpcpy(end, "node="), spec->nodes);
    if (spec->rate)
        end = put_item(end, "rate=", rate);
    end = put_duration(put_duration(end, "delay=", spec->delay), "duration=", spec->duration);
    if (spec->paused)
        end = put_item(end, "paused", "");
    if (spec->shared)
        end = put_item(end, "shared", "");
    if (spec->quiet)
        end = put_item(end, "quiet", "");
    if (spec->out[0])
        end = put_item(end, "out=", spec->out);
    end[end > text ? -1 : 0] = '\0';
}

uint32_t spec_rate(const struct spec *spec)
{
    if (spec->rate)
        return spec->rate;
    unsigned timed = spec->analyses & (ANALYSIS_SUMMARY | ANALYSIS_HOTSPOTS | ANALYSIS_WALLCLOCK);
    return timed == ANALYSIS_SUMMARY ? SUMMARY_RATE : RATE_DEFAULT;
}

bool spec_selects_node(const struct spec *spec, const char *name, uint32_t index)
{
    return nodeset_contains(spec->nodes, name, index);
}

bool spec_belongs_to_slurm(const char *text)
{
    struct item item;
    bool any = false;
    if (strnlen(text, SPEC_TEXT_SIZE) == SPEC_TEXT_SIZE)
        return false;
    for (; take_item(&text, &item); any = true)
        if (!is_slurm_keyword(item.text))
            return false;
    return any;
}

static int check_name(const char *kind, const char *name, struct error *error)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (name[length] && strchr("-_.", name[length])))
        length++;
    if (name[length] || length > PRESET_NAME_MAX || !isalpha((unsigned char)name[0]))
        return error_set(error,
                         "a %s cannot be named '%.80s': a name is a letter and then up to %d letters, "
                         "digits, '-', '_' or '.'",
                         kind, name, PRESET_NAME_MAX - 1);
    return 0;
}

int spec_check_preset_name(const char *name, struct error *error)
{
    if (find_keyword(name) || is_slurm_keyword(name))
        return error_set(error, "a preset cannot be named '%s', which is a keyword", name);
    return check_name("preset", name, error);
}

int spec_check_set_name(const char *name, struct error *error)
{
    return check_name("counter set", name, error);
}

unsigned spec_analysis_named(const char *name)
{
    const struct keyword *keyword = find_keyword(name);
    return keyword ? keyword->analysis : 0;
}

const char *spec_analysis_name(enum analysis analysis)
{
    for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
        if (keywords[i].analysis == (unsigned)analysis)
            return keywords[i].name;
    return nullptr;
}

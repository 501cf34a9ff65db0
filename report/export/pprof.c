/* pprof's profile.proto, gzipped: a sample for each point, with addresses, lines and inlined frames. An id is
 * a row of the profile's table of the same name, plus one. */
#define ZLIB_CONST
#include <string.h>
#include <zlib.h>

#include "report/export/export.h"
#include "report/export/protobuf.h"
#include "report/keys.h"

/* The field numbers of profile.proto. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING_TABLE, TIME_NANOS = 9, DURATION_NANOS };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE };
enum {
    MAPPING_ID = 1,
    MAPPING_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID,
    MAPPING_HAS_FUNCTIONS,
    MAPPING_HAS_INLINES = 10
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4, FUNCTION_START_LINE };

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define GZIP_MEMORY_LEVEL 8
#define BLOCK_BYTES 65536

struct pprof {
    const struct scope *scope;
    FILE *out;
    z_stream gzip;
    struct message top, entry, part; /* the profile so far, and what is being built for it */
    struct keys strings;
    struct keys functions; /* by file and row: to pprof, a function's lines in another file are another's */
    bool *used;            /* for each location */
};

static void compress_top(struct pprof *pprof, int flush)
{
    uint8_t block[BLOCK_BYTES];
    pprof->gzip.next_in = pprof->top.bytes;
    pprof->gzip.avail_in = (uInt)pprof->top.size;
    do {
        pprof->gzip.next_out = block;
        pprof->gzip.avail_out = sizeof block;
        deflate(&pprof->gzip, flush);
        fwrite(block, 1, sizeof block - pprof->gzip.avail_out, pprof->out);
    } while (!pprof->gzip.avail_out);
    pprof->top.size = 0;
}

static void end_entry(struct pprof *pprof, unsigned field)
{
    message_nest(&pprof->top, field, &pprof->entry);
    if (pprof->top.size >= BLOCK_BYTES)
        compress_top(pprof, Z_NO_FLUSH);
}

/* Fields may come in any order, so a string enters the table when it is first used. */
static uint32_t string_number(struct pprof *pprof, const char *text)
{
    size_t known = pprof->strings.count;
    uint32_t number = keys_number(&pprof->strings, (struct key){.text = text});
    if (number == known)
        message_bytes(&pprof->top, STRING_TABLE, text_clean(pprof->scope->pool, text), strlen(text));
    return number;
}

static void put_string(struct pprof *pprof, unsigned field, const char *text)
{
    message_number(&pprof->entry, field, string_number(pprof, text));
}

static void write_samples(struct pprof *pprof)
{
    const struct scope *scope = pprof->scope;
    const struct profile *profile = scope->profile;
    struct export_unit unit = export_unit_of(scope);
    uint32_t metric = scope->selection.metric;
    put_string(pprof, TYPE_NAME, metric == METRIC_CPU_TIME ? "cpu" : profile->metrics[metric].name);
    put_string(pprof, TYPE_UNIT, unit.name);
    end_entry(pprof, SAMPLE_TYPE);
    for (uint32_t i = 0; i < profile->point_count; i++) {
        if (scope->of_point[i] == 0)
            continue;
        for (uint32_t at = i; at != PROFILE_NONE; at = profile->points[at].parent) {
            pprof->used[profile->points[at].location] = true;
            message_varint(&pprof->part, profile->points[at].location + 1);
        }
        message_nest(&pprof->entry, SAMPLE_LOCATIONS, &pprof->part);
        message_number(&pprof->entry, SAMPLE_VALUE, export_amount(unit, scope->of_point[i]));
        end_entry(pprof, SAMPLE);
    }
}

static void write_location(struct pprof *pprof, uint32_t row)
{
    const struct profile *profile = pprof->scope->profile;
    const struct profile_location *location = &profile->locations[row];
    message_number(&pprof->entry, LOCATION_ID, row + 1);
    if (location->module != PROFILE_NONE) {
        message_number(&pprof->entry, LOCATION_MAPPING, location->module + 1);
        message_number(&pprof->entry, LOCATION_ADDRESS, location->address);
    }
    for (uint32_t at = location->site; at != PROFILE_NONE; at = profile->sites[at].inlined_at) {
        const struct profile_site *site = &profile->sites[at];
        const char *file = *site->file ? site->file : profile->functions[site->function].file;
        message_number(&pprof->part, LINE_FUNCTION,
                       1 + keys_number(&pprof->functions, (struct key){file, {site->function}}));
        message_number(&pprof->part, LINE_NUMBER, site->line);
        message_nest(&pprof->entry, LOCATION_LINE, &pprof->part);
    }
    end_entry(pprof, LOCATION);
}

static void write_functions(struct pprof *pprof)
{
    for (size_t i = 0; i < pprof->functions.count; i++) {
        const struct key *key = &pprof->functions.keys[i];
        const struct profile_function *function = &pprof->scope->profile->functions[key->numbers[0]];
        message_number(&pprof->entry, FUNCTION_ID, i + 1);
        put_string(pprof, FUNCTION_NAME, function->name);
        put_string(pprof, FUNCTION_FILE, key->text);
        message_number(&pprof->entry, FUNCTION_START_LINE, function->line);
        end_entry(pprof, FUNCTION);
    }
}

/* Addresses are those in the files, so each mapping starts at 0. It claims all names, so that pprof looks for
 * none. */
static void write_mapping(struct pprof *pprof, uint32_t row)
{
    const struct profile_module *module = &pprof->scope->profile->modules[row];
    message_number(&pprof->entry, MAPPING_ID, row + 1);
    message_number(&pprof->entry, MAPPING_LIMIT, INT64_MAX);
    put_string(pprof, MAPPING_FILE, module->path);
    put_string(pprof, MAPPING_BUILD_ID, linker_build_id(module));
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
        message_number(&pprof->entry, field, true);
    end_entry(pprof, MAPPING);
}

/* pprof takes the first for the program. */
static void write_mappings(struct pprof *pprof)
{
    const struct profile *profile = pprof->scope->profile;
    const char *program = text_basename(pprof->scope->step->program);
    for (int is_program = 1; is_program >= 0; is_program--)
        for (uint32_t i = 0; i < profile->module_count; i++)
            if ((strcmp(profile->modules[i].name, program) == 0) == is_program)
                write_mapping(pprof, i);
}

static int write_pprof(struct scope *scope, FILE *out)
{
    const struct profile_step *step = scope->step;
    struct pool *pool = scope->pool;
    struct pprof pprof = {scope,
                          out,
                          .top.pool = pool,
                          .entry.pool = pool,
                          .part.pool = pool,
                          .strings.pool = pool,
                          .functions.pool = pool,
                          .used = POOL_NEW(pool, bool, scope->profile->location_count)};
    if (deflateInit2(&pprof.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return error_set(scope->error, "cannot begin to compress: out of memory");
    string_number(&pprof, "");
    write_samples(&pprof);
    write_mappings(&pprof);
    for (uint32_t i = 0; i < scope->profile->location_count; i++)
        if (pprof.used[i])
            write_location(&pprof, i);
    write_functions(&pprof);
    message_number(&pprof.top, TIME_NANOS, step->start);
    message_number(&pprof.top, DURATION_NANOS, step->end > step->start ? step->end - step->start : 0);
    compress_top(&pprof, Z_FINISH);
    deflateEnd(&pprof.gzip);
    return 0;
}

const struct exporter pprof_exporter = {"pprof", true, write_pprof};

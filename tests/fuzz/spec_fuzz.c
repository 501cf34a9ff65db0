/* The input is a profile, then optionally a zero byte and the text of the preset "p". Whatever is
 * accepted must come back the same from its formatted text. The same text is tried as a formula. */
#include <stdlib.h>
#include <string.h>

#include "common/formula.h"
#include "common/rankset.h"
#include "common/spec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int find_preset(void *context, const char *name, const char **text, struct error *)
{
    *text = strcmp(name, "p") == 0 ? context : nullptr;
    return 0;
}

static const char *preset_name(void *, size_t index)
{
    return index ? nullptr : "p";
}

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_accepted(const struct spec *spec)
{
    struct spec again;
    struct error error;
    char text[SPEC_TEXT_SIZE];
    spec_format(spec, text);
    require(spec_parse(&again, text, nullptr, &error) == 0);
    require(again.off == spec->off && again.shared == spec->shared && again.quiet == spec->quiet);
    require(again.analyses == spec->analyses && again.rate == spec->rate);
    require(strcmp(again.ranks, spec->ranks) == 0 && strcmp(again.nodes, spec->nodes) == 0);
    require(strcmp(again.counter_sets, spec->counter_sets) == 0 &&
            again.sampled.count == spec->sampled.count);
    for (unsigned i = 0; i < spec->sampled.count; i++) {
        const struct event_request *a = &again.sampled.events[i], *b = &spec->sampled.events[i];
        require(strcmp(a->name, b->name) == 0 && a->period == b->period &&
                a->by_frequency == b->by_frequency);
    }
    require(strcmp(again.out, spec->out) == 0);
    require(!spec->ranks[0] || rankset_check(spec->ranks, &error) == 0);
    require(!spec_belongs_to_slurm(text));
    spec_selects_node(spec, "n0123456789012.example", 3);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(1, size + 2);
    require(text);
    memcpy(text, data, size);
    struct spec_presets presets = {find_preset, preset_name, text + strlen(text) + 1};
    struct spec spec;
    struct error error;
    if (spec_parse(&spec, text, &presets, &error) == 0)
        check_accepted(&spec);
    else
        require(error.text[0] && !strchr(error.text, '\033'));
    formula_evaluate(text, nullptr, nullptr, &(double){}, &error);
    free(text);
    return 0;
}

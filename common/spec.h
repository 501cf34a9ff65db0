/* The profile: what a user writes after --profile=, such as "hotspots,rank=0-3,7". docs/profile.md
 * gives the syntax. A parsed profile is a plain value that holds no pointers. */
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include "common/analysis.h"
#include "common/error.h"
#include "common/event_list.h"

#define SPEC_TEXT_SIZE 14336 /* holds any profile, as typed or as spec_format writes it */
#define SPEC_LIST_SIZE 1536
#define SPEC_SETS_SIZE 512
#define SPEC_COUNTED_SIZE 8192
#define SUMMARY_RATE 10
#define DEFAULT_COUNTER_SET "default"

struct spec {
    bool off; /* when set, all else is zero */
    bool shared;
    bool quiet;
    bool paused;
    uint32_t max_rate;          /* of an event's samples, from the policy and no part of the text; or 0 */
    uint64_t delay, duration;   /* milliseconds, or 0 */
    unsigned analyses;          /* enum analysis; at least one */
    uint32_t rate;              /* as typed, or 0; spec_rate gives the one to use */
    char ranks[SPEC_LIST_SIZE]; /* a rank set, or "" for all */
    char nodes[SPEC_LIST_SIZE]; /* for spec_selects_node, or "" for all */
    char out[PATH_MAX];         /* as typed, or "" */
    struct event_list sampled;
    char counter_sets[SPEC_SETS_SIZE]; /* their names, or those of events, between commas */

    /* What the sets hold, from the policy and no part of the text. Each item ends in ';', and is "EVENT" or
     * "METRIC|UNIT|FORMULA|FORMULA...". */
    char counted[SPEC_COUNTED_SIZE];
};

struct spec_presets {
    /* Sets *text to the profile saved under the name, or to nullptr when there is none. */
    int (*find)(void *context, const char *name, const char **text, struct error *error);
    /* The names that a misspelt item is compared with: nullptr after the last. */
    const char *(*name)(void *context, size_t index);
    void *context;
};

/* presets may be nullptr. policy_decide and policy_parse_profile supply the site's and the user's. */
int spec_parse(struct spec *spec, const char *text, const struct spec_presets *presets, struct error *error);

/* Writes the one spelling that parses to the same profile without presets. */
void spec_format(const struct spec *spec, char text[SPEC_TEXT_SIZE]);

/* Samples in a second: the value for ENV_RATE. */
uint32_t spec_rate(const struct spec *spec);

/* index is the node's place in the step. A name matches with or without its domain. */
bool spec_selects_node(const struct spec *spec, const char *name, uint32_t index);

/* Whether the text is made only of the keywords of Slurm's own --profile, and so is Slurm's. */
bool spec_belongs_to_slurm(const char *text);

/* Refuses a name that a profile could not spell, or that would shadow a keyword. */
int spec_check_preset_name(const char *name, struct error *error);

/* The same for a counter set. */
int spec_check_set_name(const char *name, struct error *error);

/* Between an analysis and its keyword ("events" stands for EVENT@PERIOD); 0 for any other word. */
unsigned spec_analysis_named(const char *name);
const char *spec_analysis_name(enum analysis analysis);

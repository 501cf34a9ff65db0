#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/spec.h"

static const char *const saved[][2] = {
    {"quick", "summary,quiet,rank=0"},
    {"deep", "quick+hotspots:rate=900"},
    {"faults", "page-faults@100"},
    {"loop", "loop"},
    {"broken", "rank=x"},
    {"wide", "quick,quick,quick,quick,quick,quick,quick,quick,quick"},
};

static int find_saved(void *, const char *name, const char **text, struct error *)
{
    *text = nullptr;
    for (size_t i = 0; i < ARRAY_SIZE(saved); i++)
        if (strcmp(name, saved[i][0]) == 0)
            *text = saved[i][1];
    return 0;
}

static const char *saved_name(void *, size_t index)
{
    return index < ARRAY_SIZE(saved) ? saved[index][0] : nullptr;
}

static const struct spec_presets presets = {find_saved, saved_name, nullptr};

static struct spec parsed(const char *text)
{
    struct spec spec;
    struct error error;
    if (spec_parse(&spec, text, &presets, &error))
        fail_msg("'%s' is refused: %s", text, error.text);
    return spec;
}

static void assert_means(const char *text, const char *meaning)
{
    char formatted[SPEC_TEXT_SIZE];
    struct spec spec = parsed(text);
    spec_format(&spec, formatted);
    assert_string_equal(formatted, meaning);
}

static void assert_refused(const char *text, const char *why)
{
    struct spec spec;
    struct error error;
    if (!spec_parse(&spec, text, &presets, &error))
        fail_msg("'%.100s' is accepted", text);
    assert_contains(error.text, why);
}

static void spellings_have_one_meaning(void **)
{
    static const char *const cases[][2] = {
        {"", "hotspots"},
        {"rank=3", "hotspots,rank=3"},
        {" HotSpots , RANK = 3 \r\n", "hotspots,rank=3"},
        {"hotspots:rank=0-3+7;9,", "hotspots,rank=0-3,7,9"},
        {"rank=0 - 1023 / 64,rank=5", "hotspots,rank=0-1023/64,5"},
        {"rank=[0-3,7]", "hotspots,rank=0-3,7"},
        {"node=n[01,03],0,node=gpu1", "hotspots,node=n[01,03],0,node=gpu1"},
        {"node=0+2-3:rank=1", "hotspots,rank=1,node=0,2-3"},
        {"summary,quiet,shared", "summary,shared,quiet"},
        {"summary+hotspots", "hotspots,summary"},
        {"rate=1,rate=10000", "hotspots,rate=10000"},
        {"rate=500 Hz", "hotspots,rate=500"},
        {"quiet,OUT=a b,c:d+[e;rank=1", "hotspots,quiet,out=a b,c:d+[e;rank=1"},
        {"out=x=y\r", "hotspots,out=x=y"},
        {"hotspots,rank=1,off", "off"},
        {"quick", "summary,rank=0,quiet"},
        {"rank=5,quick", "summary,rank=5,quiet"},
        {"WALLCLOCK@5000;PAPI_LD_INS@4000001", "wallclock,PAPI_LD_INS@4000001,rate=200"},
        {"realtime@f50", "wallclock,rate=50"},
        {"CPUTIME@1500", "hotspots,rate=667"},
        {"rank=1:perf::CYCLES@9:[cycles:u]@F20", "perf::CYCLES@9,[cycles:u]@f20,rank=1"},
        {"[page-faults]@5+[X::Y:c=1]@2+Page-Faults@7", "Page-Faults@7,[X::Y:c=1]@2"},
        {"faults,cycles@3", "page-faults@100,cycles@3"},
        {"page-faults@1,faults", "page-faults@1"},
        {"counters", "counters"},
        {"counters = cache", "counters=cache"},
        {"counters=[ipc, cache],counters=IPC,counters", "counters=[ipc,cache,default]"},
        {"counters=perf::CYCLES", "counters=[perf::CYCLES]"},
        {"delay=90s,duration=1.5,paused", "hotspots,delay=90s,duration=1500ms,paused"},
        {"deep,rate=7", "hotspots,summary,rank=0,rate=7,quiet"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_means(cases[i][0], cases[i][1]);
}

static void mistakes_are_named(void **)
{
    static const char *const cases[][2] = {
        {"hotspot", "'hotspot': unknown; did you mean 'hotspots'?"},
        {"ranks=3", "'ranks=3': unknown; did you mean 'rank='?"},
        {"quikc", "did you mean 'quick'?"},
        {"sytem", "'system', which is not available"},
        {"xyzzy", "the items are hotspots"},
        {"hotspots rank=3", "items are separated by"},
        {"hotspots::summary", "'hotspots::summary': unknown"},
        {"3", "'3': unknown"},
        {"rank=1,quiet,2", "'2': unknown"},
        {"rank", "needs a value, as in rank="},
        {"rank=", "needs a value"},
        {"rank=[]", "not a set of ranks"},
        {"rank=3-1", "low to high"},
        {"rank=1,2x", "'2x'"},
        {"rank=1 2", "not a set of ranks"},
        {"rank=99999999999", "from 0 to 2147483647"},
        {"node=n[1", "brackets hold"},
        {"node=n[3-1]", "brackets hold"},
        {"node=$(reboot)", "made of letters"},
        {"node=cn001,cn002", "write node=cn002"},
        {"rate=0", "from 1 to 10000"},
        {"rate=10001", "from 1 to 10000"},
        {"rate=-5", "from 1 to 10000"},
        {"rate=1.5", "whole number"},
        {"rate=1,000", "'000': unknown"},
        {"cycles@", "a whole period"},
        {"cycles@0", "a whole period"},
        {"cycles@-1", "a whole period"},
        {"cycles@1e6", "a whole period"},
        {"cycles@99999999999999999999", "a whole period"},
        {"cycles@f10001", "from 1 to 10000"},
        {"@5", "an event's name is"},
        {"[]@5", "an event's name is"},
        {"[a;b]@5", "an event's name is"},
        {"cycles:u@5", "goes in brackets"},
        {"PAPI_TOT_CYC", "as in PAPI_TOT_CYC@f200"},
        {"CPUTIME", "as in CPUTIME@f200"},
        {"WALLCLOCK@99", "from 100 to 1000000 microseconds"},
        {"a@1,b@1,c@1,d@1,e@1,f@1,g@1,i@1,j@1", "at most 8 events"},
        {"events", "name each event"},
        {"counters=", "needs a set"},
        {"counters=[]", "needs a set"},
        {"counters=a|b", "a counter set cannot be named"},
        {"counter", "did you mean 'counters'?"},
        {"quiet=no", "takes no value"},
        {"out=", "needs a value"},
        {"out=a\nb", "control character"},
        {"\033[2J", "'?[2J'"},
        {"hotspots,task", "'task': this is Slurm's keyword"},
        {"none", "write 'off'"},
        {"loop", "in a circle"},
        {"wide,wide,wide,wide,wide,wide,wide", "too often"},
        {"broken", "profile item 'broken': its item 'rank=x'"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void what_is_not_measured_is_refused(void **)
{
    assert_refused("rank=1:system:quiet", "'system': not available in this release");
}

static void limits_are_stated(void **)
{
    static char text[SPEC_TEXT_SIZE + 1];
    memset(text, ',', SPEC_TEXT_SIZE);
    assert_refused(text, "a profile has at most");
    char *end = stpcpy(text, "rank=0");
    for (int i = 0; i < SPEC_LIST_SIZE / 2; i++)
        end = stpcpy(end, ",1");
    assert_refused(text, "use ranges");
    sprintf(text, "out=%0*d", PATH_MAX, 0);
    assert_refused(text, "path has at most");
}

static void the_rate_follows_the_analysis(void **)
{
    const struct spec specs[] = {parsed("hotspots"),         parsed("summary"),
                                 parsed("summary,hotspots"), parsed("summary,rate=3"),
                                 parsed("summary,counters"), parsed("counters")};
    const uint32_t rates[] = {200, SUMMARY_RATE, 200, 3, SUMMARY_RATE, 200};
    for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
        assert_int_equal(spec_rate(&specs[i]), rates[i]);
}

static void nodes_are_selected_by_name_or_place(void **)
{
    static const struct {
        const char *profile, *name;
        uint32_t index;
        bool selected;
    } cases[] = {
        {"hotspots", "n1", 9, true},
        {"node=n[01,03]", "n03", 0, true},
        {"node=n[01,03]", "n02", 1, false},
        {"node=n[01,03]", "n3", 0, false},
        {"node=n[8-10]", "n10", 0, true},
        {"node=n[8-10]", "n09", 0, false},
        {"node=n[098-100]", "n099.cluster.example", 0, true},
        {"node=r[1-2]n[1-9]0", "R2N50", 0, true},
        {"node=n1", "n10", 0, false},
        {"node=n1.example", "n1", 0, true},
        {"node=0", "n1", 0, true},
        {"node=0", "n0", 1, false},
        {"node=a,4-8/2,node=b", "n", 6, true},
        {"node=a,4-8/2,node=b", "b", 5, true},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct spec spec = parsed(cases[i].profile);
        if (spec_selects_node(&spec, cases[i].name, cases[i].index) != cases[i].selected)
            fail_msg("%s is wrong about %s", cases[i].profile, cases[i].name);
    }
}

static void slurm_keeps_its_own_keywords(void **)
{
    assert_true(spec_belongs_to_slurm("task"));
    assert_true(spec_belongs_to_slurm("Energy,Lustre, network"));
    assert_true(spec_belongs_to_slurm("none"));
    assert_false(spec_belongs_to_slurm("wallclock"));
    assert_false(spec_belongs_to_slurm("task,hotspots"));
    assert_false(spec_belongs_to_slurm(""));
}

static void a_preset_cannot_shadow_a_keyword(void **)
{
    struct error error;
    static const char *const bad[] = {"Hotspots", "mpi", "off", "task", "", "7up", "a,b", "a=b"};
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
        assert_int_equal(spec_check_preset_name(bad[i], &error), -1);
    assert_int_equal(spec_check_preset_name("my-run_2.b", &error), 0);
}

#define PICK(choices) (choices)[rand_r(&seed) % ARRAY_SIZE(choices)]

/* Random items, spelt in random ways, mean what a model that never sees the text says. */
static void random_profiles_match_a_model(void **)
{
    static const char *const separators[] = {",", ":", "+", ";", " , ", "\t;", ",,"};
    static const char *const rank_words[] = {"rank=", "RANK = ", "Rank="};
    unsigned seed = 20270102;
    for (int round = 0; round < 5000; round++) {
        struct spec model = {};
        char text[512] = "", formatted[SPEC_TEXT_SIZE], *end = text, *ranks = model.ranks;
        bool in_ranks = false;
        for (int items = rand_r(&seed) % 9; items > 0; items--) {
            int kind = rand_r(&seed) % 6, number = 1 + rand_r(&seed) % 10000;
            if (kind <= 1) {
                end += sprintf(end, "%s%d", in_ranks && kind ? "" : PICK(rank_words), number);
                ranks += sprintf(ranks, "%s%d", model.ranks[0] ? "," : "", number);
            } else if (kind == 2) {
                end += sprintf(end, "rate=%u", model.rate = number);
            } else if (kind == 3) {
                end = stpcpy(end, number % 2 ? "hotspots" : "SUMMARY");
                model.analyses |= number % 2 ? ANALYSIS_HOTSPOTS : ANALYSIS_SUMMARY;
            } else {
                end = stpcpy(end, kind == 4 ? "Quiet" : "shared");
                *(kind == 4 ? &model.quiet : &model.shared) = true;
            }
            in_ranks = kind <= 1;
            end = stpcpy(end, PICK(separators));
        }
        model.analyses = model.analyses ? model.analyses : ANALYSIS_HOTSPOTS;
        spec_format(&model, formatted);
        assert_means(text, formatted);
        assert_means(formatted, formatted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_have_one_meaning),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(what_is_not_measured_is_refused),
        cmocka_unit_test(limits_are_stated),
        cmocka_unit_test(the_rate_follows_the_analysis),
        cmocka_unit_test(nodes_are_selected_by_name_or_place),
        cmocka_unit_test(slurm_keeps_its_own_keywords),
        cmocka_unit_test(a_preset_cannot_shadow_a_keyword),
        cmocka_unit_test(random_profiles_match_a_model),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

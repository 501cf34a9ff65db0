#include "collector/openmp/choices.h"

#include <dlfcn.h>

#include "collector/next.h"

/* A choice is one word: the key, above the answer's place. */
#define ANSWER_BITS 12
#define CHOICE_BITS 15
#define TRIES 8

static uint64_t choices[1 << CHOICE_BITS];
static uintptr_t answers[1 << ANSWER_BITS];
static bool has_choices;

static uint64_t *choice_at(uint64_t key, unsigned attempt)
{
    size_t first = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CHOICE_BITS);
    return &choices[(first + attempt) % ARRAY_SIZE(choices)];
}

uintptr_t choice_recall(uint64_t key)
{
    for (unsigned attempt = 0; attempt < TRIES; attempt++) {
        uint64_t choice = LOAD(choice_at(key, attempt));
        if (!choice)
            break;
        if (choice >> ANSWER_BITS == key)
            return answers[choice % ARRAY_SIZE(answers)];
    }
    return 0;
}

void choice_remember(uint64_t key, uintptr_t answer)
{
    size_t place = 0;
    for (uintptr_t held = 0; !REPLACE(&answers[place], &held, answer) && held != answer; held = 0)
        if (++place == ARRAY_SIZE(answers))
            return;
    uint64_t choice = key << ANSWER_BITS | place;
    STORE(&has_choices, true);
    for (unsigned attempt = 0; attempt < TRIES; attempt++) {
        uint64_t held = 0;
        if (REPLACE(choice_at(key, attempt), &held, choice) || held >> ANSWER_BITS == key)
            return;
    }
    STORE(choice_at(key, 0), choice);
}

EXPORTED int dlclose(void *library)
{
    int result = NEXT(dlclose)(library);
    if (EXCHANGE(&has_choices, false))
        for (size_t i = 0; i < ARRAY_SIZE(choices); i++)
            if (LOAD(&choices[i]))
                STORE(&choices[i], 0);
    return result;
}

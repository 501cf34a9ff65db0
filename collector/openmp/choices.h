/* Remembers an answer for each page of code and question, until a library is unloaded. It takes no lock. */
#pragma once

#include "collector/sys.h"

#define CHOICE_QUESTIONS 256

static inline uint64_t choice_key(uintptr_t code, size_t question)
{
    return code / SYS_PAGE * CHOICE_QUESTIONS + question;
}

/* 0 when it is not known. */
uintptr_t choice_recall(uint64_t key);

void choice_remember(uint64_t key, uintptr_t answer);

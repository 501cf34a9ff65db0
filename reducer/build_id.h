#pragma once

#include <libelf.h>

#include "common/raw.h"

#define BUILD_ID_TEXT_SIZE (2 * RAW_BUILD_ID_MAX + 1)

/* In hexadecimal, cut where the collector cuts it. */
void build_id_format(char text[BUILD_ID_TEXT_SIZE], const uint8_t *bytes, size_t size);

/* Gives "" for a file with none. */
void build_id_of_elf(char text[BUILD_ID_TEXT_SIZE], Elf *elf);

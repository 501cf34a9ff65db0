#pragma once

#include <libelf.h>

#include "common/raw.h"

#define BUILD_ID_TEXT_SIZE (2 * RAW_BUILD_ID_MAX + 1)

/* In hexadecimal, cut where the collector cuts it. */
void build_id_format(char text[BUILD_ID_TEXT_SIZE], const uint8_t *bytes, size_t size);

/* Gives "" for a file with none. */
void build_id_of_elf(char text[BUILD_ID_TEXT_SIZE], Elf *elf);

/* For a file with no build id: a checksum of what is loaded, which strip leaves alone, and one of the line
 * table if there is one. */
void content_id_of_elf(char text[BUILD_ID_TEXT_SIZE], Elf *elf);

/* Whether `other` is the content id of the same code, with the same lines if both have any. */
bool content_id_fits(const char *id, const char *other);

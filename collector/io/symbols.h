#pragma once

#include <stddef.h>
#include <stdint.h>

/* Finds the exported function that holds an address of an ELF file, and cuts its name to `size`. Unlike
 * dladdr it takes no lock. */
bool symbols_name_at(const char *path, uint64_t address, char *name, size_t size);

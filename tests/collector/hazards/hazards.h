/* Programs that do what has made other profilers hang, crash or lie. `hazards NAME` runs one. Each
 * prints only what is the same from run to run, and spends a known CPU time in marked_work. */
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util.h"
#include "tests/collector/burn.h"

struct hazard {
    const char *name;
    void (*run)(void);
};

#define HAZARD(name)                                                                                         \
    static void name(void);                                                                                  \
    static const struct hazard name##_entry __attribute__((section("hazards"), used)) = {#name, name};       \
    static void name(void)

#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __LINE__))
[[noreturn]] void check_failed(const char *condition, int line);

/* What one hazard spends in marked_work, all threads and processes together. */
#define MARKED_MS 200
void marked_work(double milliseconds);

extern char **hazard_arguments;

/* The path of a file that lies beside the program. */
const char *beside_program(const char *name);

/* Runs `body` in `count` threads, passing each its index, and joins them. */
void in_threads(size_t count, void *(*body)(void *), const pthread_attr_t *attributes);

/* Repeats `action` in two threads for as long as marked_work takes in this one. */
void during_marked_work(void (*action)(void));

void wait_for_success(pid_t child);

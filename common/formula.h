/* The arithmetic that makes a metric of counts: numbers, + - * /, parentheses and names. A name may hold a
 * '-', so a subtraction needs a space before it; one with '=' or '/' goes in brackets. */
#pragma once

#include "common/error.h"

#define FORMULA_LENGTH_MAX 400

/* The two names that are no events. Both are seconds. */
#define FORMULA_CPU_TIME "cpu_time"
#define FORMULA_ELAPSED "elapsed"

/* X(constant, name): how a metric is shown. */
#define FORMULA_UNITS(X)                                                                                     \
    X(FORMULA_NUMBER, "number")                                                                              \
    X(FORMULA_SHARE, "share")                                                                                \
    X(FORMULA_COUNT, "count")                                                                                \
    X(FORMULA_SECONDS, "seconds")                                                                            \
    X(FORMULA_BYTES, "bytes")                                                                                \
    X(FORMULA_PER_SECOND, "per_second")                                                                      \
    X(FORMULA_BYTES_PER_SECOND, "bytes_per_second")

#define FORMULA_UNIT_CONSTANT(constant, name) constant,
enum formula_unit { FORMULA_UNITS(FORMULA_UNIT_CONSTANT) FORMULA_UNIT_COUNT };
extern const char *const formula_unit_names[FORMULA_UNIT_COUNT];

/* FORMULA_UNIT_COUNT for an unknown name. */
enum formula_unit formula_unit_named(const char *name);

/* Is called for every name, from left to right. NAN is unknown. */
typedef double formula_operand(void *context, const char *name);

/* Fails only on a mistake in the text. The value is NAN when an operand is, or a divisor is 0. With `operand`
 * nullptr every name is unknown. */
int formula_evaluate(const char *text, formula_operand *operand, void *context, double *value,
                     struct error *error);

bool formula_name_is_event(const char *name);

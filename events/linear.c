#include "events/linear.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/event_code.h"

#define STACK_MAX 32
#define WEIGHT_MAX 1e6

static double apply(char symbol, double left, double right)
{
    return symbol == '+'   ? left + right
           : symbol == '-' ? left - right
           : symbol == '*' ? left * right
                           : left / right;
}

/* Of a text such as "N0|N1|2|*|+|". NAN for one that holds anything else, as the clock rate's '#'. */
static double evaluate(const char *postfix, const double *counts, size_t count)
{
    double stack[STACK_MAX];
    size_t depth = 0;
    for (const char *at = postfix; *(at += strspn(at, "|")); at += strcspn(at, "|")) {
        size_t index = *at == 'N' ? strtoul(at + 1, nullptr, 10) : count;
        if (depth < STACK_MAX && (index < count || isdigit((unsigned char)*at))) {
            stack[depth++] = index < count ? counts[index] : strtod(at, nullptr);
        } else if (depth >= 2 && strchr("+-*/", *at)) {
            depth--;
            stack[depth - 1] = apply(*at, stack[depth - 1], stack[depth]);
        } else {
            return NAN;
        }
    }
    return depth == 1 ? stack[0] : NAN;
}

/* Each weight is the value when that event alone counts 1. Other counts then show whether it is a sum. */
static bool weights_of_postfix(const char *postfix, size_t count, int *weights)
{
    double others[EVENT_TERMS_MAX] = {}, sum = 0;
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        double alone[EVENT_TERMS_MAX] = {};
        alone[i] = 1;
        double weight = evaluate(postfix, alone, count);
        if (!(fabs(weight) <= WEIGHT_MAX) || weight != round(weight))
            return false;
        weights[i] = (int)weight;
        any |= weights[i] != 0;
        others[i] = (double)(1009 + 97 * i * i);
        sum += weight * others[i];
    }
    return any && evaluate(postfix, others, count) == sum;
}

bool linear_weights(const char *derived, const char *postfix, size_t count, int *weights)
{
    if (strcmp(derived, "DERIVED_POSTFIX") == 0 || strcmp(derived, "DERIVED_INFIX") == 0)
        return weights_of_postfix(postfix, count, weights);
    bool subtracts = strcmp(derived, "DERIVED_SUB") == 0;
    for (size_t i = 0; i < count; i++)
        weights[i] = i && subtracts ? -1 : 1;
    return subtracts || strcmp(derived, "DERIVED_ADD") == 0 ||
           (count == 1 && strcmp(derived, "NOT_DERIVED") == 0);
}

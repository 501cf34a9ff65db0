/* The exported functions. Each is declared with the most arguments that any has, and reads only its own. */
#include "collector/mpi/intercept.h"

#define ROW(name, arity, shape, mode, large) {"PMPI_" #name, arity, shape, mode, large},
const struct function functions[FUNCTION_COUNT] = {MPI_FUNCTIONS(ROW)};

typedef uword interceptor(unsigned function, enum spelling spelling, const char *symbol, uword *arguments,
                          const uintptr_t *frame);

__attribute__((noinline)) static uword intercept_any(unsigned function, enum spelling spelling,
                                                     const char *symbol, uword *arguments,
                                                     const uintptr_t *frame)
{
    return intercept(function, spelling, symbol, arguments, frame);
}

/* With the function known, and known to be spelled as in C, the compiler makes most decisions. */
#define INTERCEPTOR(name)                                                                                    \
    __attribute__((noinline)) static uword intercept_##name(                                                 \
        unsigned, enum spelling spelling, const char *symbol, uword *arguments, const uintptr_t *frame)      \
    {                                                                                                        \
        return intercept(FUNCTION_##name, spelling % SPELLED_FORTRAN, symbol, arguments, frame);             \
    }
FREQUENT_FUNCTIONS(INTERCEPTOR)

#define INTERCEPTOR_ROW(name) [FUNCTION_##name] = intercept_##name,
static interceptor *const interceptors[FUNCTION_COUNT] = {FREQUENT_FUNCTIONS(INTERCEPTOR_ROW)};

#define PARAMETERS                                                                                           \
    uword a0, uword a1, uword a2, uword a3, uword a4, uword a5, uword a6, uword a7, uword a8, uword a9,      \
        uword a10, uword a11, uword a12
#define OWN(arity, i) ((arity) > (i) ? a##i : 0)
#define ARGUMENTS(n)                                                                                         \
    a0, a1, a2, a3, a4, a5, OWN(n, 6), OWN(n, 7), OWN(n, 8), OWN(n, 9), OWN(n, 10), OWN(n, 11), OWN(n, 12)

#define WRAPPER(symbol, function, spelling, arity)                                                           \
    uword symbol(PARAMETERS);                                                                                \
    EXPORTED uword symbol(PARAMETERS)                                                                        \
    {                                                                                                        \
        uword result;                                                                                        \
        if (repeated_place(function) < REPEATED_COUNT && (spelling) < SPELLED_FORTRAN &&                     \
            repeats_poll(function, spelling, (uword[ARGUMENTS_MAX]){ARGUMENTS(arity)},                       \
                         __builtin_frame_address(0), &result))                                               \
            return result;                                                                                   \
        uword arguments[ARGUMENTS_MAX] = {ARGUMENTS(arity)};                                                 \
        interceptor *own = (spelling) < SPELLED_FORTRAN ? interceptors[function] : nullptr;                  \
        return (own ?: intercept_any)(function, spelling, #symbol, arguments, __builtin_frame_address(0));   \
    }

#define C_WRAPPERS(name, arity, ...)                                                                         \
    WRAPPER(MPI_##name, FUNCTION_##name, SPELLED_MPI, arity)                                                 \
    WRAPPER(PMPI_##name, FUNCTION_##name, SPELLED_PMPI, arity)
MPI_FUNCTIONS(C_WRAPPERS)

#define FORTRAN_WRAPPERS(name, lower_case)                                                                   \
    WRAPPER(mpi_##lower_case##_, FUNCTION_##name, SPELLED_FORTRAN, 6)                                        \
    WRAPPER(mpi_##lower_case##_f08_, FUNCTION_##name, SPELLED_F08, 6)
FORTRAN_SHORT_CUTS(FORTRAN_WRAPPERS)

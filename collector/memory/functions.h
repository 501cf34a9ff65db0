/* The wrapped functions, as X(kind, symbol, parameters, arguments) and for those that allocate a size.
 * C++'s operators are here because jemalloc's and tcmalloc's do not call malloc. Functions that only such an
 * allocator has, like mallocx, are not: programs take their presence to mean that it is in use. */
#pragma once

#include <stddef.h>

/* free comes first: see binding.c. */
#define HEAP_FUNCTIONS(X)                                                                                    \
    X(FREES, free, (void *block), (block))                                                                   \
    X(ALLOCATES, malloc, (size_t size), (size), size)                                                        \
    X(ALLOCATES, calloc, (size_t count, size_t size), (count, size), (count * size))                         \
    X(RESIZES, realloc, (void *old, size_t size), (old, size), size)                                         \
    X(RESIZES, reallocarray, (void *old, size_t count, size_t size), (old, count, size),                     \
      saturated_product(count, size))                                                                        \
    X(ALLOCATES, aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)                    \
    X(ALLOCATES, memalign, (size_t alignment, size_t size), (alignment, size), size)                         \
    X(STORES, posix_memalign, (void **place, size_t alignment, size_t size), (place, alignment, size), size) \
    X(ALLOCATES, valloc, (size_t size), (size), size)                                                        \
    X(ALLOCATES, pvalloc, (size_t size), (size), size)                                                       \
    X(FREES, free_sized, (void *block, size_t size), (block, size))                                          \
    X(FREES, free_aligned_sized, (void *block, size_t alignment, size_t size), (block, alignment, size))     \
    HEAP_OPERATORS(X, _Znw, _Zdl)                                                                            \
    HEAP_OPERATORS(X, _Zna, _Zda)

/* Of an object or an array, with and without a size, an alignment and std::nothrow. */
#define HEAP_OPERATORS(X, new, delete)                                                                       \
    X(ALLOCATES, new##m, (size_t size), (size), size)                                                        \
    X(ALLOCATES, new##mRKSt9nothrow_t, (size_t size, const void *tag), (size, tag), size)                    \
    X(ALLOCATES, new##mSt11align_val_t, (size_t size, size_t alignment), (size, alignment), size)            \
    X(ALLOCATES, new##mSt11align_val_tRKSt9nothrow_t, (size_t size, size_t alignment, const void *tag),      \
      (size, alignment, tag), size)                                                                          \
    X(FREES, delete##Pv, (void *block), (block))                                                             \
    X(FREES, delete##Pvm, (void *block, size_t size), (block, size))                                         \
    X(FREES, delete##PvRKSt9nothrow_t, (void *block, const void *tag), (block, tag))                         \
    X(FREES, delete##PvSt11align_val_t, (void *block, size_t alignment), (block, alignment))                 \
    X(FREES, delete##PvmSt11align_val_t, (void *block, size_t size, size_t alignment),                       \
      (block, size, alignment))                                                                              \
    X(FREES, delete##PvSt11align_val_tRKSt9nothrow_t, (void *block, size_t alignment, const void *tag),      \
      (block, alignment, tag))

#define HEAP_FUNCTION_NUMBER(kind, symbol, ...) FUNCTION_##symbol,
enum heap_function { HEAP_FUNCTIONS(HEAP_FUNCTION_NUMBER) HEAP_FUNCTION_COUNT };

static inline bool is_operator(enum heap_function function)
{
    return function >= FUNCTION__Znwm;
}

/* A wrapper for each row of functions.h. Blocks are never changed or moved, so one may be allocated or freed
 * past us without harm. Wrappers can nest, as reallocarray calls realloc: the innermost counts the block, and
 * the others know it by the sampler's having moved. That needs no flag for an exception to leave set. */
#include "collector/memory/binding.h"
#include "collector/memory/early.h"
#include "collector/memory/memory.h"
#include "collector/memory/sampler.h"

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TAIL_CALL __attribute__((musttail)) return

static inline size_t saturated_product(size_t count, size_t size)
{
    size_t product;
    return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX : product;
}

#define BEGIN(type, symbol, parameters)                                                                      \
    EXPORTED type wrap_##symbol parameters __asm__(#symbol);                                                 \
    type wrap_##symbol parameters                                                                            \
    {                                                                                                        \
        typeof(wrap_##symbol) *next = binding_next(FUNCTION_##symbol);

#define BEGIN_COUNTING(type, symbol, parameters, arguments)                                                  \
    BEGIN(type, symbol, parameters)                                                                          \
    if (memory_state == MEMORY_ASIDE || binding_is_bypassed(FUNCTION_##symbol))                              \
        TAIL_CALL next arguments;                                                                            \
    uint64_t before = sampler.position;

#define COUNT(block, size)                                                                                   \
    if ((block) && sampler.position == before && UNLIKELY(sampler_advance(size)))                            \
    memory_allocated(block, size, __builtin_return_address(0))

#define ALLOCATES(symbol, parameters, arguments, size)                                                       \
    BEGIN_COUNTING(void *, symbol, parameters, arguments)                                                    \
    bool is_early_new =                                                                                      \
        is_operator(FUNCTION_##symbol) && UNLIKELY(memory_state == MEMORY_EARLY) && !early_caller;           \
    if (is_early_new)                                                                                        \
        early_caller = __builtin_return_address(0);                                                          \
    void *block = next arguments;                                                                            \
    if (is_early_new)                                                                                        \
        early_caller = nullptr;                                                                              \
    COUNT(block, size);                                                                                      \
    return block;                                                                                            \
    }

#define STORES(symbol, parameters, arguments, size)                                                          \
    BEGIN_COUNTING(int, symbol, parameters, arguments)                                                       \
    int failure = next arguments;                                                                            \
    COUNT(failure ? nullptr : *place, size);                                                                 \
    return failure;                                                                                          \
    }

/* Moved or not, the old block is freed and the new one is the caller's. Size 0 frees, and may give nullptr.
 */
#define RESIZES(symbol, parameters, arguments, size)                                                         \
    BEGIN_COUNTING(void *, symbol, parameters, arguments)                                                    \
    struct block sample = UNLIKELY(blocks_may_have(old)) ? memory_resizing(old) : (struct block){};          \
    void *block = next arguments;                                                                            \
    if (sample.address)                                                                                      \
        memory_resized(sample, block || (size) == 0);                                                        \
    COUNT(block, size);                                                                                      \
    return block;                                                                                            \
    }

#define FREES(symbol, parameters, arguments)                                                                 \
    BEGIN(void, symbol, parameters)                                                                          \
    if (!binding_is_bypassed(FUNCTION_##symbol) && UNLIKELY(blocks_may_have(block)))                         \
        memory_freeing(block);                                                                               \
    TAIL_CALL next arguments;                                                                                \
    }

#define WRAP(kind, ...) kind(__VA_ARGS__)
HEAP_FUNCTIONS(WRAP)

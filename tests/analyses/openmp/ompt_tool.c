/* Another tool, which counts regions through OMPT. */
#include <omp-tools.h>
#include <stdio.h>

static int regions;

static void count_region(void)
{
    __atomic_fetch_add(&regions, 1, __ATOMIC_RELAXED);
}

static int begin(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    return ((ompt_set_callback_t)lookup("ompt_set_callback"))(ompt_callback_parallel_begin, count_region);
}

static void end(ompt_data_t *data)
{
    (void)data;
    printf("tool_regions=%d\n", regions);
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static ompt_start_tool_result_t result = {begin, end, {0}};
    return &result;
}

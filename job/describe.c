#include "job/describe.h"

#include "common/util.h"

static void pass_on(void *listener, const char *message)
{
    const struct job_context *context = listener;
    context->say("%s", message);
}

int describe_job(struct description *description, const struct job_context *context,
                 const struct facts *facts, struct error *error)
{
    if (spec_parse(&description->spec, facts->profile, nullptr, error) < 0)
        return error_prefix(error, "the record of job %s is damaged", facts->label);
    user_look_up(facts->uid, &description->user);
    description->facts = (struct reducer_facts){
        .job =
            {
                .id = facts->scheduler[0] ? facts->label : "",
                .name = facts->name,
                .user = description->user.name,
                .account = facts->account,
                .partition = facts->partition,
                .scheduler = facts->scheduler,
                .profile = facts->profile,
                .command = facts->command,
                .directory = facts->work_dir,
                .ending = facts->ending,
                /* Without a scheduler the ranks' own start is the better one. */
                .start = facts->scheduler[0] ? facts->start * NS_PER_SECOND : 0,
                .end = facts->end * NS_PER_SECOND,
                /* An earlier attempt's part can come in after a later one's. */
                .recorded = facts->end * NS_PER_SECOND,
                .node_count = (uint32_t)facts->node_count,
                .allocated_cores = (uint32_t)facts->allocated_cores,
                .requested_cores = (uint32_t)facts->requested_cores,
                .gpus = (uint32_t)facts->gpus,
                .by_default = facts->by_default,
            },
        .selection = description->spec.ranks,
        .by_node = description->spec.nodes[0],
    };
    description->options = (struct reducer_options){
        .facts = &description->facts,
        .keep_source = !facts->by_default,
        .warn = description->spec.quiet ? nullptr : pass_on,
        .listener = (void *)context,
    };
    return 0;
}

/* A scheduler does not say how a request would have been spread had the nodes not been whole. */
static uint32_t share_of(uint64_t total, const struct facts *facts)
{
    return facts->allocated_cores ? (uint32_t)((total * facts->node_allocation + facts->allocated_cores - 1) /
                                               facts->allocated_cores)
                                  : 0;
}

struct profile_node describe_node(const struct facts *facts)
{
    return (struct profile_node){
        .name = facts->node,
        .cores = (uint32_t)facts->node_cores,
        .allocated_cores = (uint32_t)facts->node_allocation,
        .requested_cores = share_of(facts->requested_cores, facts),
        .gpus = share_of(facts->gpus, facts),
        .memory_limit = facts->node_memory,
        .shared = facts->why_shared[0],
    };
}

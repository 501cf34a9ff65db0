/* Puts a job's facts in the reducer's terms. What is filled in points into the arguments. */
#pragma once

#include "job/job.h"
#include "job/user.h"
#include "reducer/reducer.h"

struct description {
    struct reducer_facts facts;
    struct reducer_options options; /* points to `facts` */
    struct spec spec;
    struct user user;
};

int describe_job(struct description *description, const struct job_context *context,
                 const struct facts *facts, struct error *error);

struct profile_node describe_node(const struct facts *facts);

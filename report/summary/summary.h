/* The answer about one step, as data: verdict, figures, hotspots, findings, analyses and quality. */
#pragma once

#include "common/figures.h"
#include "report/hotspots.h"
#include "report/quality.h"
#include "report/usage.h"

/* Names in sentences and labels are shortened to this. */
#define LABEL_WIDTH 60

/* NAN is unknown. */
struct figures {
#define MEMBER(name, unit) double name;
    FIGURES(MEMBER)
#undef MEMBER
};

struct finding {
    const char *name;  /* as in docs/reports.md */
    double stake;      /* seconds of the step's elapsed time; NAN if it is not about time */
    const char *title; /* these three are whole sentences */
    const char *evidence;
    const char *advice; /* may be nullptr */
    const char *file;   /* where to look, or nullptr */
    uint32_t line;
};

/* An analysis that applies to the step. */
struct summary_part {
    const struct analysis_report *report;
    const char *text; /* its line, or nullptr */
};

struct summary {
    struct scope *scope;
    struct pool *pool; /* the scope's */
    const struct usage *usage;
    struct job_usage job;
    const struct hotspots *hotspots;
    struct quality quality;

    struct figures figures;
    double core_time;                        /* what the figures' split is of */
    const struct profile_rank *largest_rank; /* by max_rss */
    const struct node_usage *fullest_node;   /* by the share of its memory limit; nullptr if none has one */

    struct finding *findings; /* highest stake first */
    size_t finding_count;
    const char *verdict;

    struct summary_part *parts; /* in the order of analysis_reports */
    size_t part_count;
};

/* Owned by the scope, whose metric must be cpu_time. nullptr on failure. */
struct summary *summary_of(struct scope *scope);

/* A record of the figures, with the findings, hotspots, steps, notes and analyses as its parts. */
struct table *summary_table(const struct summary *summary);
struct table *hotspots_table(struct scope *scope, const struct hotspots *hotspots, size_t top);
struct table *steps_table(struct scope *scope);

/* Leaves out detail until it has at most `lines` lines. */
void summary_write(const struct summary *summary, const struct page *page, size_t lines);
void summary_write_findings(const struct summary *summary, const struct page *page, size_t count);

/* For a profile in which nothing was measured. */
void summary_write_empty(const struct profile *profile, const struct page *page, size_t lines);

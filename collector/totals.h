/* The rank's figures that are taken once, when a process starts or ends. */
#pragma once

/* For each program that a process runs. */
void totals_begin_image(void);

/* Not again after exec. */
void totals_begin_process(void);
void totals_end_process(void);

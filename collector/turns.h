/* The program's own pausing and resuming of its rank. Safe in the program's signal handlers. */
#pragma once

/* Neither counts: one call undoes any number of the other. They do nothing where nothing is measured. */
void turns_pause(void);
void turns_resume(void);

/* What a program has set ends with it, or a script's next program would go unmeasured. */
void turns_end_process(void);

/* Loads libunwind into a namespace of its own. Among the program's symbols it would replace the C++
 * runtime's unwinder, and its liblzma would stand in for the program's copy. There it also calls a libc
 * that no other tool has wrapped. */
#pragma once

bool libunwind_load(void);

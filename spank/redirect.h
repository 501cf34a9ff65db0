/* Redirects the main program's calls of a library function, by rewriting its global offset table. */
#pragma once

/* Does nothing when the program does not import the function, or its table cannot be written. */
void redirect_import(const char *name, void *replacement);

/* Names come from binaries, file systems and users, so they may hold anything. */
#pragma once

/* Replaces by '?', in place, each byte of a control character, of a character that reorders text and of
 * malformed UTF-8. What remains is safe on a terminal and valid in JSON and XML. Returns text. */
char *printable(char *text);

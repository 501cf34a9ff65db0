/* The kinds of value in the policy file, as libconfuse's parsing callbacks: each refuses a bad value
 * while its line is still known. */
#pragma once

#include <confuse.h>

/* For integer keys. */
int value_count(cfg_t *section, cfg_opt_t *key, const char *text, void *result);    /* from 1 up */
int value_seconds(cfg_t *section, cfg_opt_t *key, const char *text, void *result);  /* 90, 30s, 5m, 2h, 7d */
int value_bytes(cfg_t *section, cfg_opt_t *key, const char *text, void *result);    /* 512M, 2GiB */
int value_analysis(cfg_t *section, cfg_opt_t *key, const char *text, void *result); /* enum analysis */

/* For floating-point keys. Both take a percentage too. */
int value_number(cfg_t *section, cfg_opt_t *key, const char *text, void *result);
int value_fraction(cfg_t *section, cfg_opt_t *key, const char *text, void *result); /* 0 to 1 */

/* For strings. */
int value_absolute_path(cfg_t *section, cfg_opt_t *key, const char *text, void *result);
int value_metric(cfg_t *section, cfg_opt_t *key, const char *text, void *result);

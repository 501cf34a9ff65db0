/* Carries what a raw file's forms describe into a rank's details. */
#pragma once

#include "common/raw.h"
#include "database/builder.h"

/* Whether any of them is one that the database keeps. */
bool has_public_amount(const struct raw *raw, const struct raw_amounts *amounts);

/* The form's place in raw->forms, or PROFILE_NONE. */
uint32_t form_in(const struct raw *raw, const struct raw_form *form);

/* Appends a value for each amount, for which details->values must have room. `points` has the builder's row
 * for each raw context that has public amounts. */
void fold_amounts(struct profile_details *details, const struct raw *raw, const uint32_t *points,
                  struct builder *builder);

void fold_entries(struct profile_details *details, const struct raw *raw, struct builder *builder);

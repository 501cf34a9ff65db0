#include "reducer/fold_ledgers.h"

#include <stdlib.h>
#include <string.h>

#include "database/memory.h"
#include "reducer/values.h"

/* For each column of each form: its metric or quantity, or PROFILE_NONE. Every column gets one, since an
 * amount of zero is a result too. */
struct rows {
    uint32_t of[RAW_FORMS][RAW_COLUMNS];
};

static bool is_public(const struct raw_column *column)
{
    return *column->name && *column->name != '.';
}

bool has_public_amount(const struct raw *raw, const struct raw_amounts *amounts)
{
    for (size_t i = 0; i < RAW_COLUMNS; i++)
        if (amounts->amounts[i] && is_public(&raw->forms[amounts->form].columns[i]))
            return true;
    return false;
}

uint32_t form_in(const struct raw *raw, const struct raw_form *form)
{
    for (uint32_t i = 0; i < raw->form_count; i++)
        if (memcmp(&raw->forms[i], form, sizeof *form) == 0)
            return i;
    return PROFILE_NONE;
}

static void add_rows(struct rows *rows, const struct raw *raw, bool of_ledgers, struct builder *builder)
{
    for (size_t form = 0; form < raw->form_count; form++) {
        const char *ledger = raw->forms[form].ledger;
        for (size_t i = 0; i < RAW_COLUMNS; i++) {
            const struct raw_column *column = &raw->forms[form].columns[i];
            if (!is_public(column) || of_ledgers != (*ledger != '\0'))
                rows->of[form][i] = PROFILE_NONE;
            else if (of_ledgers)
                rows->of[form][i] =
                    builder_quantity(builder, (struct profile_quantity){ledger, column->name, column->unit});
            else
                rows->of[form][i] = builder_metric(builder, column->name, column->unit);
        }
    }
}

void fold_amounts(struct profile_details *details, const struct raw *raw, const uint32_t *points,
                  struct builder *builder)
{
    struct rows metrics;
    add_rows(&metrics, raw, false, builder);
    for (const struct raw_amounts *at = raw->amounts; at < raw->amounts + raw->amounts_count; at++)
        for (size_t i = 0; i < RAW_COLUMNS; i++)
            if (at->amounts[i] && metrics.of[at->form][i] != PROFILE_NONE)
                details->values[details->value_count++] = (struct profile_value){
                    metrics.of[at->form][i], at->thread, points[at->context], at->amounts[i]};
}

void fold_entries(struct profile_details *details, const struct raw *raw, struct builder *builder)
{
    struct rows quantities;
    add_rows(&quantities, raw, true, builder);
    details->entries = memory_resize(nullptr, raw->entry_count * RAW_COLUMNS, sizeof *details->entries);
    for (const struct raw_entry *entry = raw->entries; entry < raw->entries + raw->entry_count; entry++) {
        uint32_t subject = PROFILE_NONE;
        for (size_t i = 0; i < RAW_COLUMNS; i++) {
            if (!entry->amounts[i] || quantities.of[entry->form][i] == PROFILE_NONE)
                continue;
            if (subject == PROFILE_NONE)
                subject = builder_subject(builder, entry->name);
            details->entries[details->entry_count++] = (struct profile_entry){
                quantities.of[entry->form][i], subject, entry->thread, entry->number, entry->amounts[i]};
        }
    }
    entries_sort(details->entries, details->entry_count);
}

/* Aligned columns that fit the page: long names are shortened and spare fields dropped until they do. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "report/format.h"

#define GAP 2
#define BAR_WIDTH 20
/* Names keep this much before a field is dropped for them, and never get less than the second. */
#define NAME_COMFORT 34
#define PLACE_COMFORT 20
#define NAME_MIN 8
/* Deeper rows of a tree begin again at the left, after their depth. */
#define INDENT_CYCLE 24

struct slot {
    struct field field;
    int index;
    enum unit unit;
    size_t width;
};

struct grid {
    const struct table *table;
    const struct page *page;
    struct slot *slots;
    size_t count;
    size_t indent_cycle;
};

static bool is_elastic(const struct slot *slot)
{
    return slot->unit == UNIT_TEXT && slot->field.look != LOOK_PLAIN;
}

static bool is_hot(const struct table *table, size_t row)
{
    return table_number_at(table, row, "hot") == 1;
}

static const char *tree_text(struct pool *pool, const struct grid *grid, size_t row, const char *name,
                             size_t width)
{
    size_t depth = (size_t)table_number_at(grid->table, row, "depth"), indent = depth % grid->indent_cycle;
    const char *restart = depth > indent ? pool_printf(pool, "[+%zu] ", depth - indent) : "";
    const char *lead =
        pool_printf(pool, "%s%*s%s", restart, (int)indent, "", is_hot(grid->table, row) ? "* " : "  ");
    size_t room = width > strlen(lead) + NAME_MIN ? width - strlen(lead) : NAME_MIN;
    return text_cut(pool, pool_printf(pool, "%s%s", lead, text_shorten(pool, name, room)), width);
}

/* A path loses its first folders, and never what is in its brackets as a function's name would. */
static const char *path_text(struct pool *pool, const char *path, size_t width)
{
    const char *whole = text_clean(pool, path), *text = whole;
    for (const char *rest = whole; text_width(text) > width && (rest = strchr(rest + 1, '/'));)
        text = pool_printf(pool, "...%s", rest);
    return text_cut(pool, text, width);
}

/* nullptr when the cell is absent. */
static const char *cell_text(struct pool *pool, const struct grid *grid, const struct slot *slot, size_t row,
                             size_t width)
{
    union cell cell = table_row(grid->table, row)[slot->index];
    if (slot->unit != UNIT_TEXT) {
        if (isnan(cell.number))
            return nullptr;
        if (slot->field.look != LOOK_BAR)
            return pool_printf(pool, "%s", numeral_for_people(cell.number, slot->unit).text);
        size_t length = (size_t)lround(fmin(fmax(cell.number, 0), 1) * BAR_WIDTH);
        return memset(pool_array(pool, length + 1, 1), '#', length);
    }
    const char *text = table_field_text(pool, grid->table, row, &slot->field);
    if (!text)
        return nullptr;
    if (slot->field.look == LOOK_TREE)
        return tree_text(pool, grid, row, text, width);
    if (slot->field.look == LOOK_CODE)
        return text_cut(pool, text, width);
    return *text == '/' ? path_text(pool, text, width) : text_shorten(pool, text, width);
}

/* Gives the field its natural width, unless it has nothing to show. */
static void add_slot(struct grid *grid, struct field field)
{
    struct slot slot = {.field = field, .index = table_find(grid->table, field.column)};
    if (slot.index < 0)
        return;
    slot.unit = grid->table->columns[slot.index].unit;
    bool present = false;
    for (size_t row = 0; row < table_rows(grid->table); row++) {
        struct pool *pool = pool_create();
        const char *text = cell_text(pool, grid, &slot, row, grid->page->width);
        present |= text != nullptr;
        slot.width = MAX(slot.width, text ? text_width(text) : 0);
        pool_free(pool);
    }
    slot.width = MAX(slot.width, text_width(field.title));
    if (present)
        *POOL_APPEND(grid->table->pool, grid->slots, grid->count) = slot;
}

static size_t comfortable_width(const struct grid *grid, const struct slot *slot)
{
    if (!is_elastic(slot))
        return slot->width;
    size_t comfort = slot->field.look == LOOK_PLACE ? PLACE_COMFORT : NAME_COMFORT;
    return MIN(slot->width, slot->field.look == LOOK_TREE ? comfort + grid->indent_cycle / 2 : comfort);
}

static size_t total_width(const struct grid *grid, bool comfortable)
{
    size_t total = 0;
    for (size_t i = 0; i < grid->count; i++)
        total +=
            (i ? GAP : 0) + (comfortable ? comfortable_width(grid, &grid->slots[i]) : grid->slots[i].width);
    return total;
}

/* Fields that are equally spare explain each other, and go together. */
static bool drop_sparest(struct grid *grid)
{
    int sparest = 0;
    for (size_t i = 0; i < grid->count; i++)
        sparest = MAX(sparest, grid->slots[i].field.spare);
    size_t kept = 0;
    for (size_t i = 0; i < grid->count; i++)
        if (!sparest || grid->slots[i].field.spare != sparest)
            grid->slots[kept++] = grid->slots[i];
    grid->count = kept;
    return sparest > 0;
}

/* Places give way sooner than names. */
static size_t claim_to_narrow(const struct slot *slot)
{
    if (!is_elastic(slot) || slot->width <= NAME_MIN)
        return 0;
    return slot->field.look == LOOK_PLACE && slot->width > PLACE_COMFORT ? 2 * slot->width : slot->width;
}

static bool narrow_widest(struct grid *grid)
{
    struct slot *widest = nullptr;
    for (struct slot *slot = grid->slots; slot < grid->slots + grid->count; slot++)
        if (claim_to_narrow(slot) > (widest ? claim_to_narrow(widest) : 0))
            widest = slot;
    if (widest)
        widest->width--;
    return widest != nullptr;
}

static void lay_out(struct grid *grid)
{
    for (const struct field *field = table_fields(grid->table); field->column; field++)
        add_slot(grid, *field);
    while (total_width(grid, true) > grid->page->width && drop_sparest(grid))
        ;
    while (total_width(grid, false) > grid->page->width && narrow_widest(grid))
        ;
}

/* Padding is owed until something follows it, so that no line ends in spaces. */
static void write_cell(const struct page *page, const struct slot *slot, const char *text, enum ink ink,
                       size_t *owed)
{
    size_t padding = slot->width - MIN(slot->width, text_width(text));
    bool flush_right = slot->unit != UNIT_TEXT && slot->field.look != LOOK_BAR;
    if (*text) {
        fprintf(page->out, "%*s", (int)(*owed + (flush_right ? padding : 0)), "");
        page_put(page, ink, text);
        *owed = 0;
    }
    *owed += GAP + (flush_right && *text ? 0 : padding);
}

static enum ink cell_ink(const struct slot *slot, bool hot)
{
    if (slot->field.look == LOOK_BAR)
        return INK_ACCENT;
    if (slot->field.look == LOOK_PLACE)
        return INK_FAINT;
    return hot && is_elastic(slot) ? INK_HOT : INK_PLAIN;
}

static void write_titles(const struct grid *grid)
{
    size_t owed = 0;
    for (size_t i = 0; i < grid->count; i++)
        write_cell(grid->page, &grid->slots[i], grid->slots[i].field.title, INK_BOLD, &owed);
    fputc('\n', grid->page->out);
}

static void write_row(const struct grid *grid, size_t row)
{
    struct pool *pool = pool_create();
    size_t owed = 0;
    bool hot = is_hot(grid->table, row);
    for (const struct slot *slot = grid->slots; slot < grid->slots + grid->count; slot++) {
        const char *text = cell_text(pool, grid, slot, row, slot->width);
        write_cell(grid->page, slot, text ? text : "", cell_ink(slot, hot), &owed);
    }
    fputc('\n', grid->page->out);
    pool_free(pool);
}

static void write_rows(const struct grid *grid)
{
    const char *group = nullptr;
    for (size_t row = 0; row < table_rows(grid->table); row++) {
        const char *next = grid->table->group ? table_text_at(grid->table, row, grid->table->group) : nullptr;
        if (next && (!group || strcmp(next, group) != 0)) {
            fputc('\n', grid->page->out);
            page_paragraph(grid->page, "", INK_ACCENT, next);
            group = next;
        }
        write_row(grid, row);
    }
}

static void write_grid(const struct table *table, const struct page *page)
{
    if (table->title)
        page_paragraph(page, "", INK_BOLD, table->title);
    struct grid grid = {.table = table, .page = page, .indent_cycle = MIN(INDENT_CYCLE, page->width / 5)};
    lay_out(&grid);
    if (grid.count) {
        write_titles(&grid);
        write_rows(&grid);
    }
}

static int write_text(const struct table *table, const struct page *page, struct error *)
{
    if (table->prose)
        table->prose(table->subject, page);
    else
        write_grid(table, page);
    if (table->hidden)
        page_paragraph(page, "", INK_FAINT,
                       pool_printf(table->pool, "... and %s more; --top all shows them.",
                                   say_count(table->hidden).text));
    for (size_t i = 0; i < table->note_count; i++)
        page_paragraph(page, "", INK_FAINT, table->notes[i]);
    return 0;
}

const struct format text_format = {"text", true, write_text};

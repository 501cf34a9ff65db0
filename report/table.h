/* What a view produces and a format writes: rows of typed cells. A tree is a table in depth-first order
 * with a "depth" column. Cells are added left to right, and a full row begins the next:
 *
 *     static const struct column columns[] = {{"host", UNIT_TEXT}, {"cpu_time", UNIT_SECONDS}, {}};
 *     struct table *table = table_create(pool, "nodes", columns);
 *     table_text(table, "n01");
 *     table_number(table, 1.5);
 */
#pragma once

#include <stddef.h>

#include "report/page.h"
#include "report/pool.h"
#include "report/units.h"

struct column {
    const char *name;
    enum unit unit;
};

/* Absent is nullptr for text and NAN for numbers. Text is untrusted; the formats make it harmless. */
union cell {
    const char *text;
    double number;
};

enum look {
    LOOK_PLAIN,
    LOOK_BAR,   /* a share, drawn */
    LOOK_NAME,  /* text that may be shortened to fit */
    LOOK_TREE,  /* the same, indented by "depth" and marked where "hot"; if absent, the "module" */
    LOOK_PLACE, /* a file without its folder, and the row's "line" */
    LOOK_CODE,  /* cut at its end to fit */
};

/* A column as people see it. An array of these, ending in {}, lays a table out. */
struct field {
    const char *column, *title;
    enum look look;
    int spare; /* when the page is too narrow the highest goes first; 0 stays */
};

enum chart_kind {
    CHART_NONE,
    CHART_MATRIX, /* a value for each pair of ranks, `x` across and `y` down */
    CHART_BARS,   /* a value for each `x`, in ascending order */
    CHART_LINES,  /* all the values, which share a unit, against `x` */
};

#define CHART_VALUES_MAX 4

/* How the viewer draws all of a view's rows. It names columns of numbers, which get their titles from the
 * layout. Rows that fall on one place are added up; a matrix and bars show one value at a time. It takes the
 * place of a column called "chart", which is drawn with characters. */
struct chart {
    enum chart_kind kind;
    const char *x;
    const char *values[CHART_VALUES_MAX];
    const char *y;
};

struct table {
    struct pool *pool;
    const char *name;
    struct column *columns;
    size_t column_count;
    union cell *cells;
    size_t cell_count;

    /* For people: a field that is absent in every row is left out, and no layout shows all columns. */
    const struct field *layout;
    const char *title;
    const char *group; /* a text column; rows are headed by its value wherever that changes */
    struct chart chart;
    size_t hidden; /* rows that were left out */
    const char **notes;
    size_t note_count;
    /* If set, it writes the text in place of the title and the rows. */
    void (*prose)(const void *subject, const struct page *page);
    const void *subject;

    /* A record has one row, and may have further tables as its parts. */
    bool is_record;
    struct table **parts;
    size_t part_count;
};

/* `columns` ends in {}, and may be nullptr. Columns are added only before cells, except in a record. */
struct table *table_create(struct pool *pool, const char *name, const struct column *columns);
void table_add_column(struct table *table, const char *name, enum unit unit);
void table_add_columns(struct table *table, const struct column *columns);

/* The text is not copied. */
void table_text(struct table *table, const char *text);
void table_number(struct table *table, double number);
void table_note(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));
void table_attach(struct table *record, struct table *part);

size_t table_rows(const struct table *table);
union cell *table_row(const struct table *table, size_t row);

/* The column's index, or -1. */
int table_find(const struct table *table, const char *column);

/* Of a column that the table has. */
enum unit table_unit(const struct table *table, const char *column);

/* A row's cell by the column's name; absent when there is no such column. */
const char *table_text_at(const struct table *table, size_t row, const char *column);
double table_number_at(const struct table *table, size_t row, const char *column);

/* What a field of text shows in a row, before it is fitted to any width; nullptr if that is absent. */
const char *table_field_text(struct pool *pool, const struct table *table, size_t row,
                             const struct field *field);

/* The layout, or for a table with none, a field for each column. Ends in {}. */
const struct field *table_fields(const struct table *table);

/* Largest first and absent last, by a column of numbers. Ties keep their order. */
void table_sort(struct table *table, const char *column);
void table_sort_by(struct table *table, const double *weight_of_row);
void table_truncate(struct table *table, size_t rows);

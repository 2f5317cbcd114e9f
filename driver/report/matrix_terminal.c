/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <string.h>

#include "driver/report/matrix_formats.h"
#include "driver/report/terminal.h"

static int column_width(const struct matrix *matrix, size_t column)
{
    const size_t widest_status = strlen("missing");
    const size_t label = strlen(matrix->columns[column].label);
    if (column + 1 == matrix->column_count)
        return 0;
    return (int)(label > widest_status ? label : widest_status);
}

static void print_table(const struct matrix *matrix, FILE *stream)
{
    size_t width = strlen("case");
    for (size_t row = 0; row < matrix->cases.count; row++)
        if (strlen(matrix->cases.items[row]) > width)
            width = strlen(matrix->cases.items[row]);

    terminal_colour_printf(stream, COLOUR_BOLD, "%-*s", (int)width, "case");
    for (size_t column = 0; column < matrix->column_count; column++)
        terminal_colour_printf(stream, COLOUR_BOLD, "  %-*s", column_width(matrix, column),
                               matrix->columns[column].label);
    for (size_t row = 0; row < matrix->cases.count; row++) {
        terminal_printf(stream, "\n%-*s", (int)width, matrix->cases.items[row]);
        for (size_t column = 0; column < matrix->column_count; column++) {
            const struct matrix_cell *cell = matrix_cell(matrix, row, column);
            terminal_colour_printf(
                stream, cell->run_count ? result_colour(cell->runs[0].result) : COLOUR_RED,
                "  %-*s", column_width(matrix, column), cell_status(cell));
        }
    }
    fputs("\n\n", stream);
}

static void print_surprises(const struct matrix *matrix, FILE *stream)
{
    for (size_t row = 0; row < matrix->cases.count; row++) {
        for (size_t column = 0; column < matrix->column_count; column++) {
            const struct matrix_cell *cell = matrix_cell(matrix, row, column);
            if (!cell_is_surprise(cell))
                continue;
            terminal_print_result(stream, cell->runs[0].result, matrix->columns[column].label,
                                  cell->runs[0].folder, (struct column_widths){0});
            fputc('\n', stream);
        }
    }
}

void matrix_write_terminal(const struct matrix *matrix, FILE *stream)
{
    print_table(matrix, stream);
    print_surprises(matrix, stream);
    for (size_t i = 0; i < matrix->column_count; i++)
        terminal_printf(stream, "%s: %s\n", matrix->columns[i].label,
                        matrix->columns[i].description);
    for (size_t i = 0; i < matrix->unfinished.count; i++)
        terminal_colour_printf(stream, COLOUR_RED, "Unfinished: %s\n", matrix->unfinished.items[i]);
    char *counts = matrix_describe(matrix);
    terminal_colour_printf(stream, COLOUR_BOLD, "%s\n", counts);
    free(counts);
}

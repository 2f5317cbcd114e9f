/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdlib.h>

#include "common/size.h"
#include "driver/report/detail.h"
#include "driver/report/matrix_formats.h"
#include "driver/report/plot.h"
#include "driver/report/text.h"

enum {
    MAX_LAUNCH_ROWS = 24,
    MAX_LISTED_SURPRISES = 20,
    MAX_UNFOLDED_COLUMNS = 6,
};

/* A run that holds no surprise is shown only while a cell's link points at it. */
static const char page_start[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<title>scratchcheck report</title>\n<style>\n"
    ":root { color-scheme: light dark; --line: #8885; }\n"
    "body { font: 14px/1.4 system-ui, sans-serif; margin: 1.5rem; }\n"
    "table { border-collapse: collapse; }\n"
    "th, td { border: 1px solid var(--line); padding: 2px 10px; text-align: left; }\n"
    "thead th { position: sticky; top: 0; background: Canvas; }\n"
    "tbody th { font-weight: normal; white-space: nowrap; }\n"
    "small { display: block; font-weight: normal; opacity: .75; }\n"
    "td a { display: block; color: inherit; text-decoration: none; }\n"
    "td a:hover { text-decoration: underline; }\n"
    ".pass { background: #2a43; } .known { background: #db04; } .skip { opacity: .6; }\n"
    ".surprise, .missing { background: #c22; color: #fff; font-weight: bold; }\n"
    ".missing { background: #63a; }\n"
    "section { border-top: 1px solid var(--line); margin-top: 1.5rem; }\n"
    "section.quiet:not(:target) { display: none; }\n"
    "h2 { font-size: 1.1rem; } h2 span { padding: 2px 8px; }\n"
    "pre { background: #8882; padding: .6rem; white-space: pre-wrap; overflow-wrap: anywhere; }\n"
    "svg { display: block; max-width: 720px; margin: .8rem 0; font-size: 11px; }\n"
    "svg text { fill: currentColor; } .axis { fill: none; stroke: #888; }\n"
    ".held { fill: #37d4; stroke: #37d; }\n"
    "</style></head><body>\n";

static const char *class_of(const struct result *result)
{
    if (result_is_surprise(result))
        return "surprise";
    if (result->status == STATUS_SKIP)
        return "skip";
    return result->status == STATUS_PASS ? "pass" : "known";
}

static void write_element(FILE *stream, const char *tag, const char *text)
{
    fprintf(stream, "<%s>", tag);
    markup_printf(stream, "%s", text);
    fprintf(stream, "</%s>", tag);
}

static void write_cell(const struct matrix *matrix, size_t row, size_t column, FILE *stream)
{
    const struct matrix_cell *cell = matrix_cell(matrix, row, column);
    if (cell->run_count)
        fprintf(stream, "<td class=\"%s\"><a href=\"#run-%zu-%zu\">%s</a></td>",
                class_of(cell->runs[0].result), row, column, cell_status(cell));
    else
        fprintf(stream, "<td class=\"missing\">%s</td>", cell_status(cell));
}

static void write_table(const struct matrix *matrix, FILE *stream)
{
    fputs("<table id=\"matrix\"><thead><tr><th>Case</th>", stream);
    for (size_t i = 0; i < matrix->column_count; i++) {
        const struct matrix_column *column = &matrix->columns[i];
        fputs("<th>", stream);
        markup_printf(stream, "%s", column->label);
        if (column->sample)
            write_element(stream, "small", column->sample->simulated ? "simulated" : "hardware");
        fputs("</th>", stream);
    }
    fputs("</tr></thead><tbody>\n", stream);
    for (size_t row = 0; row < matrix->cases.count; row++) {
        fputs("<tr>", stream);
        write_element(stream, "th", matrix->cases.items[row]);
        for (size_t column = 0; column < matrix->column_count; column++)
            write_cell(matrix, row, column, stream);
        fputs("</tr>\n", stream);
    }
    fputs("</tbody></table>\n", stream);
}

static void write_launches(const struct result *result, FILE *stream)
{
    if (!result->launch_count)
        return;
    fputs("<table><tr><th>Step<th>Kernel<th>Frame<th>Path<th>Newly bound\n", stream);
    for (size_t i = 0; i < result->launch_count && i < MAX_LAUNCH_ROWS; i++) {
        const struct result_launch *launch = &result->launches[i];
        fprintf(stream, "<tr><td>%" PRIu64, launch->step);
        write_element(stream, "td", launch->kernel ? launch->kernel : "");
        fprintf(stream, "<td>%" PRIu64 "<td>%s<td>%s\n", launch->frame, path_name(launch->path),
                launch->bound_bytes ? size_format(launch->bound_bytes).text : "");
    }
    if (result->launch_count > MAX_LAUNCH_ROWS)
        fprintf(stream, "<tr><td colspan=\"5\">and %" PRIu64 " more\n",
                result->launch_count - MAX_LAUNCH_ROWS + result->launches_omitted);
    fputs("</table>\n", stream);
}

static void write_section(const struct matrix *matrix, size_t row, size_t column, FILE *stream)
{
    const struct matrix_cell *cell = matrix_cell(matrix, row, column);
    const struct result *result = cell->runs[0].result;
    fprintf(stream, "<section id=\"run-%zu-%zu\"%s><h2><span class=\"%s\">%s</span> ", row, column,
            cell_is_surprise(cell) ? "" : " class=\"quiet\"", class_of(result), cell_status(cell));
    markup_printf(stream, "%s on %s", result->case_name, matrix->columns[column].label);
    fputs("</h2>\n<p>", stream);
    markup_printf(stream, "%s. ", matrix->columns[column].description);
    if (cell->run_count > 1)
        fprintf(stream, "The worst of %zu runs. ", cell->run_count);
    fputs("<a href=\"#matrix\">To the matrix</a></p>\n<pre>", stream);

    struct words lines = {0};
    result_detail(result, cell->runs[0].folder, &lines);
    for (size_t i = 0; i < lines.count; i++)
        markup_printf(stream, "%s\n", lines.items[i]);
    words_free(&lines);
    fputs("</pre>\n", stream);
    plot_held(result, stream);
    write_launches(result, stream);
    fputs("</section>\n", stream);
}

/* In a wide matrix the red cells can all be off the screen. */
static void write_surprises(const struct matrix *matrix, FILE *stream)
{
    size_t count = 0;
    fputs("<ul>\n", stream);
    for (size_t i = 0; i < matrix->unfinished.count; i++) {
        fputs("<li><b>Unfinished:</b> ", stream);
        markup_printf(stream, "%s\n", matrix->unfinished.items[i]);
    }
    for (size_t row = 0; row < matrix->cases.count; row++) {
        for (size_t column = 0; column < matrix->column_count; column++) {
            const struct matrix_cell *cell = matrix_cell(matrix, row, column);
            if (!cell_is_surprise(cell) || count++ >= MAX_LISTED_SURPRISES)
                continue;
            fprintf(stream, "<li><b>%s</b> <a href=\"#run-%zu-%zu\">", cell_status(cell), row,
                    column);
            markup_printf(stream, "%s on %s", matrix->cases.items[row],
                          matrix->columns[column].label);
            fputs("</a>\n", stream);
        }
    }
    if (count > MAX_LISTED_SURPRISES)
        fprintf(stream, "<li>and %zu more\n", count - MAX_LISTED_SURPRISES);
    fputs("</ul>\n", stream);
}

static void write_legend(const struct matrix *matrix, FILE *stream)
{
    fprintf(stream, "<details%s><summary>GPUs and runtimes</summary><ul>\n",
            matrix->column_count <= MAX_UNFOLDED_COLUMNS ? " open" : "");
    for (size_t i = 0; i < matrix->column_count; i++) {
        fputs("<li>", stream);
        markup_printf(stream, "%s: %s\n", matrix->columns[i].label, matrix->columns[i].description);
    }
    fputs("</ul></details>\n", stream);
}

void matrix_write_html(const struct matrix *matrix, FILE *stream)
{
    char *counts = matrix_describe(matrix);
    fprintf(stream, "%s<h1>scratchcheck: %s</h1>\n", page_start, counts);
    free(counts);
    write_surprises(matrix, stream);
    write_legend(matrix, stream);
    fputs("<p>Each cell leads to its run's launches and the scratch it held.</p>\n", stream);
    write_table(matrix, stream);
    for (size_t row = 0; row < matrix->cases.count; row++)
        for (size_t column = 0; column < matrix->column_count; column++)
            if (matrix_cell(matrix, row, column)->run_count)
                write_section(matrix, row, column, stream);
    fputs("</body></html>\n", stream);
}

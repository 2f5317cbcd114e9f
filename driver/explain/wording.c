/* SPDX-License-Identifier: MIT */
#include "driver/explain/wording.h"

#include <inttypes.h>
#include <string.h>

#include "common/clock.h"
#include "common/size.h"
#include "driver/report/text.h"

enum {
    LINE_COLUMNS = 100,
    NS_PER_US = 1000,
};

struct figure bytes_exact(uint64_t bytes)
{
    struct figure figure;
    if (bytes < KIB)
        snprintf(figure.text, sizeof figure.text, "%" PRIu64 " bytes", bytes);
    else
        snprintf(figure.text, sizeof figure.text, "%s (%" PRIu64 " bytes)", size_format(bytes).text,
                 bytes);
    return figure;
}

struct figure duration_format(uint64_t ns)
{
    struct figure figure;
    if (ns < NS_PER_MS)
        snprintf(figure.text, sizeof figure.text, "%" PRIu64 " us", ns / NS_PER_US);
    else if (ns < NS_PER_SECOND)
        snprintf(figure.text, sizeof figure.text, "%.1f ms", (double)ns / NS_PER_MS);
    else
        snprintf(figure.text, sizeof figure.text, "%.2f s", (double)ns / NS_PER_SECOND);
    return figure;
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void paragraph_print(FILE *stream, const char *lead, const char *text)
{
    const size_t indent = strlen(lead);
    size_t column = indent;
    fputs(lead, stream);
    while (*text) {
        const size_t length = strcspn(text, " \n");
        if (column > indent && column + 1 + length > LINE_COLUMNS) {
            fprintf(stream, "\n%*s", (int)indent, "");
            column = indent;
        }
        terminal_printf(stream, "%s%.*s", column > indent ? " " : "", (int)length, text);
        column += length + (column > indent);
        text += length + strspn(text + length, " \n");
    }
    fputc('\n', stream);
}

void notes_print(FILE *stream, const struct words *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        paragraph_print(stream, "Note: ", notes->items[i]);
}

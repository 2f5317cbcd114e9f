/* SPDX-License-Identifier: MIT */
/* Spells text for a YAML file. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "common/utf8.h"
#include "driver/base/document.h"

static bool needs_quotes(const char *text)
{
    if (!isalnum((unsigned char)*text) || text[strlen(text) - 1] == ' ')
        return true;
    for (; *text; text++)
        if (!isalnum((unsigned char)*text) && !strchr(" ._+-*/()=@", *text))
            return true;
    return false;
}

static uint32_t code_point(const char *character, size_t length)
{
    uint32_t point = (unsigned char)character[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++)
        point = point << 6 | ((unsigned char)character[i] & 0x3FU);
    return point;
}

/* Everything beyond ASCII is escaped, since YAML takes some of it for line breaks. */
void document_write_scalar(FILE *stream, const char *text)
{
    if (!needs_quotes(text)) {
        fputs(text, stream);
        return;
    }
    fputc('"', stream);
    while (*text) {
        const unsigned char first = (unsigned char)*text;
        const size_t length = utf8_character_length(text);
        if (length > 1)
            fprintf(stream, "\\U%08" PRIX32, code_point(text, length));
        else if (length == 0 || (iscntrl(first) && first != '\n' && first != '\t'))
            fputs("\\uFFFD", stream);
        else if (iscntrl(first) || first == '"' || first == '\\')
            fprintf(stream, "\\x%02X", first);
        else
            fputc(first, stream);
        text += length ? length : 1;
    }
    fputc('"', stream);
}

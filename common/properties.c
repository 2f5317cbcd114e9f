/* SPDX-License-Identifier: MIT */
#include "common/properties.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/utf8.h"

static const char blanks[] = " \t\v\f";

static char *trim(char *text)
{
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length && strchr(blanks, text[length - 1]))
        text[--length] = '\0';
    return text;
}

static bool parse_line(char *line, property_handler *handler, void *context, struct error *error)
{
    line[strcspn(line, "#")] = '\0';
    char *name = trim(line);
    if (!*name)
        return true;
    char *value = name + strcspn(name, blanks);
    if (!*value)
        return error_set(error, "expected a name, a blank and a value, not '%s'", name);
    *value++ = '\0';
    return handler(context, name, trim(value), error);
}

/* Makes every line end in LF, and a no-break space, as web pages have them, a plain one. */
static void normalise(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (strncmp(in, UTF8_NO_BREAK_SPACE, strlen(UTF8_NO_BREAK_SPACE)) == 0) {
            *out++ = ' ';
            in += strlen(UTF8_NO_BREAK_SPACE) - 1;
        } else if (*in != '\r') {
            *out++ = *in;
        } else if (in[1] != '\n') {
            *out++ = '\n';
        }
    }
    *out = '\0';
}

static bool parse_text(const char *path, char *text, property_handler *handler, void *context,
                       struct error *error)
{
    if (strncmp(text, UTF8_BYTE_ORDER_MARK, strlen(UTF8_BYTE_ORDER_MARK)) == 0)
        text += strlen(UTF8_BYTE_ORDER_MARK);
    normalise(text);
    for (unsigned line = 1; text; line++)
        if (!parse_line(strsep(&text, "\n"), handler, context, error))
            return error_prefix(error, "%s:%u: ", path, line);
    return true;
}

/* The buffer holds one byte more than the limit, so that a longer file is noticed. */
static bool read_text(const char *path, char *text, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, "%s: is not a regular file", path);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return error_set(error, "%s: %s", path, strerror(errno));
    const size_t length = fread(text, 1, PROPERTIES_MAX_BYTES + 1, stream);
    const int read_errno = ferror(stream) ? errno : 0;
    fclose(stream);

    if (read_errno)
        return error_set(error, "%s: %s", path, strerror(read_errno));
    if (length > PROPERTIES_MAX_BYTES)
        return error_set(error, "%s: is larger than the limit of %d bytes", path,
                         PROPERTIES_MAX_BYTES);
    if (memchr(text, '\0', length))
        return error_set(error, "%s: holds a NUL byte; save it as UTF-8 text", path);
    text[length] = '\0';
    return true;
}

bool properties_read(const char *path, property_handler *handler, void *context,
                     struct error *error)
{
    char *text = calloc(PROPERTIES_MAX_BYTES + 1, 1);
    if (!text)
        return error_set(error, "%s: out of memory", path);
    const bool ok = read_text(path, text, error) && parse_text(path, text, handler, context, error);
    free(text);
    return ok;
}

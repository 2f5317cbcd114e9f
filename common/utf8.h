/* SPDX-License-Identifier: MIT */
#ifndef COMMON_UTF8_H
#define COMMON_UTF8_H

#include <stddef.h>

#define UTF8_REPLACEMENT "\xEF\xBF\xBD"
#define UTF8_NO_BREAK_SPACE "\xC2\xA0"
#define UTF8_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Bytes in the character that starts the string, or 0 if it is not valid UTF-8. */
size_t utf8_character_length(const char *text);

#endif

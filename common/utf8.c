/* SPDX-License-Identifier: MIT */
#include "common/utf8.h"

#include <stdint.h>

size_t utf8_character_length(const char *text)
{
    static const uint32_t lowest_code_point[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;

    const size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code_point = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code_point = code_point << 6 | (bytes[i] & 0x3fU);
    }
    if (code_point < lowest_code_point[length] || code_point > 0x10ffff)
        return 0;
    return code_point >= 0xd800 && code_point <= 0xdfff ? 0 : length;
}

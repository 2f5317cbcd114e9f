/* SPDX-License-Identifier: MIT */
/* The message that a function returning false or NULL leaves for its caller to show. */
#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

struct error {
    char message[2048];
};

/* Both return false, so that a failure is `return error_set(error, ...)`. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);
/* Puts a place, such as "file:line: ", in front of the cause. */
bool error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);

#endif

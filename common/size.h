/* SPDX-License-Identifier: MIT */
/* Counts and byte sizes as people write them. */
#ifndef COMMON_SIZE_H
#define COMMON_SIZE_H

#include <stdint.h>

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/*
 * Both return NULL on success, else the cause in words that can follow the quoted value.
 * A count is decimal or 0x hexadecimal. A size may add B, or K, M, G or T with an optional iB, in
 * any letter case. KB, MB, GB and TB are refused: people mean both 1000 and 1024 by them.
 */
const char *count_parse(const char *text, uint64_t *count);
const char *size_parse(const char *text, uint64_t *bytes);

struct size_text {
    char text[24];
};

/* For people: "704 B", "140 MiB", "55.3 MiB". Rounds, so never parse it back. */
struct size_text size_format(uint64_t bytes);

#endif

/* SPDX-License-Identifier: MIT */
/* What the process's own address space shows of a scratch pool. */
#ifndef TAP_ADDRESSES_H
#define TAP_ADDRESSES_H

#include <stdbool.h>
#include <stdint.h>

/* False if the process cannot read its own mappings. */
bool addresses_are_listed(void);
/*
 * The driver is never told a pool's size, but the process has a mapping that ends with the pool,
 * before a guard page. What another thread maps next can merge with its start.
 */
uint64_t addresses_reserved_from(uint64_t base);
bool addresses_have_hole(uint64_t base, uint64_t bytes);

#endif

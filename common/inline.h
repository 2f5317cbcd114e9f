/* SPDX-License-Identifier: MIT */
#ifndef COMMON_INLINE_H
#define COMMON_INLINE_H

/* For a function that is quick only once its arguments are constants. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

#endif

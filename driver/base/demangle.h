/* SPDX-License-Identifier: MIT */
#ifndef DRIVER_BASE_DEMANGLE_H
#define DRIVER_BASE_DEMANGLE_H

/* A C++ symbol as its source spells it; any other name as it is. The caller frees the result. */
char *demangle(const char *symbol);

#endif

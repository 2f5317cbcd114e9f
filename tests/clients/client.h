/* SPDX-License-Identifier: MIT */
#ifndef TESTS_CLIENTS_CLIENT_H
#define TESTS_CLIENTS_CLIENT_H

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void require(int condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "client: failed: %s\n", what);
    exit(EXIT_FAILURE);
}

/* Stores the address of a function that is loaded already. */
static inline void find_function(const char *name, void *pointer)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    require(function != NULL, name);
    memcpy(pointer, (const void *)&function, sizeof function);
}

#endif

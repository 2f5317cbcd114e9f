/* SPDX-License-Identifier: MIT */
#include "driver/base/demangle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "driver/base/memory.h"

#define MANGLED_PREFIX "_Z"

static char *(*cxa_demangle)(const char *symbol, char *buffer, size_t *length, int *status);

/* Loaded on demand, so that the program needs no C++ library. Without one, names stay mangled. */
static void load_demangler(void)
{
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    void *function = library ? dlsym(library, "__cxa_demangle") : NULL;
    memcpy((void *)&cxa_demangle, (const void *)&function, sizeof cxa_demangle);
}

char *demangle(const char *symbol)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (strncmp(symbol, MANGLED_PREFIX, strlen(MANGLED_PREFIX)) != 0)
        return text_copy(symbol);
    pthread_once(&once, load_demangler);
    char *name = cxa_demangle ? cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    return name ? name : text_copy(symbol);
}

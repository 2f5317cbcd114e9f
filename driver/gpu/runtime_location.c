/* SPDX-License-Identifier: MIT */
#include "driver/gpu/runtime_location.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/file.h"
#include "driver/base/memory.h"

#define HIP_LIBRARY "libamdhip64.so"
#define HSA_LIBRARY "libhsa-runtime64.so"
#define PRIVATE_LOADER "ld-linux-x86-64.so.2"

static const char *const library_subfolders[] = {"/lib", "/lib64", "/lib/x86_64-linux-gnu", ""};

/* The shortest of NAME, NAME.1 and NAME.1.14.0 that leads to a file, as the loader would go. */
static char *find_library_in(const char *folder, const char *name)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return NULL;
    char *best = NULL;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        if (strncmp(entry->d_name, name, strlen(name)) != 0)
            continue;
        const char *version = entry->d_name + strlen(name);
        if (version[strspn(version, ".0123456789-")] != '\0')
            continue;
        char *path = text_format("%s/%s", folder, entry->d_name);
        if (file_exists(path) && (!best || strlen(path) < strlen(best))) {
            free(best);
            best = path;
        } else {
            free(path);
        }
    }
    closedir(listing);
    return best;
}

static char *find_library(const char *prefix, const char *name)
{
    char *path = NULL;
    for (size_t i = 0; i < COUNT_OF(library_subfolders) && !path; i++) {
        char *folder = text_format("%s%s", prefix, library_subfolders[i]);
        path = find_library_in(folder, name);
        free(folder);
    }
    return path;
}

/* Leaves out whichever library the folder lacks. */
static bool look_in(struct runtime_location *location, const char *folder)
{
    *location = (struct runtime_location){0};
    char *prefix = realpath(folder, NULL);
    if (!prefix)
        return false;
    location->hip = find_library(prefix, HIP_LIBRARY);
    location->hsa = find_library(prefix, HSA_LIBRARY);
    if (location->hip) {
        size_t folder_length = (size_t)(strrchr(location->hip, '/') - location->hip);
        location->library_folder = memory_require(strndup(location->hip, folder_length));
    }

    /* The system's own loader is not a private one. */
    char *loader = text_format("%s/lib/" PRIVATE_LOADER, prefix);
    if (strcmp(prefix, "/usr") != 0 && strcmp(prefix, "/") != 0 && file_exists(loader))
        location->loader = loader;
    else
        free(loader);
    free(prefix);
    return true;
}

static bool find_default(struct runtime_location *location, struct error *error)
{
    const char *prefixes[] = {getenv("ROCM_PATH"), SCRATCHCHECK_DEFAULT_ROCM, "/opt/rocm", "/usr"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (!prefixes[i] || !look_in(location, prefixes[i]))
            continue;
        if (location->hip && location->hsa)
            return true;
        runtime_location_free(location);
    }
    return error_set(error,
                     "found no ROCm in $ROCM_PATH, %s, /opt/rocm or /usr; name one with --rocm",
                     SCRATCHCHECK_DEFAULT_ROCM);
}

bool runtime_location_find(struct runtime_location *location, const char *folder,
                           struct error *error)
{
    if (!folder)
        return find_default(location, error);
    if (!look_in(location, folder))
        return error_set(error, "%s: %s", folder, strerror(errno));
    if (!location->hsa) {
        runtime_location_free(location);
        return error_set(error, "%s: no " HSA_LIBRARY " in it or in its lib folder", folder);
    }
    if (location->hip)
        return true;

    char *overlay = location->hsa;
    location->hsa = NULL;
    runtime_location_free(location);
    if (!find_default(location, error)) {
        free(overlay);
        return error_prefix(error, "%s has no HIP, so it needs a ROCm to lie over: ", folder);
    }
    free(location->hsa);
    location->hsa = overlay;
    location->overlay = true;
    return true;
}

void runtime_location_free(struct runtime_location *location)
{
    free(location->hip);
    free(location->hsa);
    free(location->library_folder);
    free(location->loader);
    *location = (struct runtime_location){0};
}

/* SPDX-License-Identifier: MIT */
/*
 * The input is cut at form feeds: the text of --sim, then the files of a small topology folder.
 * The GPU node's file is read as a profile too.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/machine.h"
#include "driver/base/file.h"
#include "driver/base/memory.h"

#define CARDS SOURCE_ROOT "/sim/gpus"

static char folder[] = "/tmp/scratchcheck-fuzz-XXXXXX";
/* Parents first. Those that are marked hold a file named properties. */
static const struct {
    const char *path;
    bool has_file;
} parts[] = {
    {"nodes", false},
    {"nodes/1", true},
    {"nodes/0", true},
    {"nodes/1/mem_banks", false},
    {"nodes/1/mem_banks/0", true},
    {"nodes/1/io_links", false},
    {"nodes/1/io_links/0", true},
};

static char *file_of(size_t part)
{
    return text_format("%s/%s/properties", folder, parts[part].path);
}

static void remove_folder(void)
{
    for (size_t part = COUNT_OF(parts); part-- > 0;) {
        char *path = file_of(part);
        unlink(path);
        *strrchr(path, '/') = '\0';
        rmdir(path);
        free(path);
    }
    rmdir(folder);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    memory_require(mkdtemp(folder));
    atexit(remove_folder);
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        struct error error;
        char *path = text_format("%s/%s", folder, parts[part].path);
        const bool created = folder_create(path, &error);
        assert(created);
        free(path);
    }
    return 0;
}

/* Moves past the next piece of the input, and gives its length. */
static size_t take_piece(const uint8_t **data, const uint8_t *end)
{
    const uint8_t *start = *data;
    const uint8_t *separator = memchr(start, '\f', (size_t)(end - start));
    *data = separator ? separator + 1 : end;
    return (size_t)((separator ? separator : end) - start);
}

/* Whatever is accepted must mean the same when the simulator reads its spec. */
static void parse(const char *text)
{
    struct error error;
    struct machine_list list;
    if (!machine_list_parse(text, CARDS, &list, &error))
        return;
    const struct machine *first = list.machines[0];
    struct machine *again = machine_parse(first->spec, NULL, CARDS, &error);
    assert(again && again->gpu_count == first->gpu_count);
    assert(strcmp(again->spec, first->spec) == 0);
    assert(profile_cus(again->gpus) >= profile_engines(again->gpus));
    free(again);
    machine_list_free(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *end = data + size;
    const uint8_t *piece = data;
    char *text = memory_require(strndup((const char *)piece, take_piece(&data, end)));
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        if (!parts[part].has_file)
            continue;
        char *path = file_of(part);
        /* Truncating instead makes some file systems flush. */
        unlink(path);
        FILE *stream = memory_require(fopen(path, "w"));
        piece = data;
        fwrite(piece, 1, take_piece(&data, end), stream);
        fclose(stream);
        free(path);
    }
    /* The fuzzer is not to wander through this machine's files. */
    if (!strchr(text, '/'))
        parse(text);
    free(text);

    char *profile = file_of(1);
    parse(profile);
    free(profile);
    parse(folder);
    return 0;
}

/* SPDX-License-Identifier: MIT */
#include "driver/predict/binary.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/size.h"
#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"
#include "driver/predict/decompress.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define BUNDLE_SECTION ".hip_fatbin"
#define MAX_UNPACKED_BYTES (4 * GIB)

enum {
    MAX_BUNDLE_ENTRIES = 256,
};

struct parser {
    struct binary *binary;
    size_t bundle;
    size_t max_unpacked_bytes;
    struct error *error;
};

static bool add_code_object(struct parser *parser, struct bytes image)
{
    struct code_object parsed;
    if (!code_object_parse(&parsed, image.data, image.size, parser->error))
        return false;
    struct binary_object *object = ARRAY_APPEND(parser->binary->objects, parser->binary->count);
    object->bundle = parser->bundle;
    memcpy(object->isa, parsed.isa, sizeof object->isa);

    /* Only the kernel list is kept: a library can hold gigabytes of code. */
    object->kernels = parsed.kernels;
    object->kernel_count = parsed.kernel_count;
    parsed.kernels = NULL;
    parsed.kernel_count = 0;
    code_object_free(&parsed);
    return true;
}

/* Takes an entry's description off `table`. Its code may lie anywhere in the bundle. */
static bool read_entry(struct parser *parser, struct bytes bundle, struct bytes *table, size_t *end)
{
    uint64_t offset;
    uint64_t size;
    uint64_t id_length;
    struct bytes id;
    struct bytes code;
    if (!bytes_take_number(table, sizeof(uint64_t), &offset) ||
        !bytes_take_number(table, sizeof(uint64_t), &size) ||
        !bytes_take_number(table, sizeof(uint64_t), &id_length) ||
        !bytes_slice(*table, 0, id_length, &id) || !bytes_skip(table, id_length))
        return error_set(parser->error, "an offload bundle is cut off in its table of entries");
    *end = larger(*end, bundle.size - table->size);
    if (size == 0)
        return true;

    int shown = (int)smaller(id.size, ISA_NAME_BYTES);
    if (!bytes_slice(bundle, offset, size, &code))
        return error_set(parser->error, "the code of '%.*s' lies beyond the end of its bundle",
                         shown, id.data);
    *end = larger(*end, offset + size);
    if (!memmem(id.data, id.size, "-amdgcn-", strlen("-amdgcn-")))
        return true;
    if (!bytes_start_with(code, ELFMAG))
        return error_set(parser->error,
                         "'%.*s' is not a code object; frames are known only once it is linked",
                         shown, id.data);
    return add_code_object(parser, code) || error_prefix(parser->error, "%.*s: ", shown, id.data);
}

static bool read_plain_bundle(struct parser *parser, struct bytes bundle, size_t *end)
{
    struct bytes table = bundle;
    uint64_t entries;
    if (!bytes_start_with(bundle, BUNDLE_MAGIC))
        return error_set(parser->error, "an offload bundle does not start with its magic number");
    if (!bytes_skip(&table, strlen(BUNDLE_MAGIC)) ||
        !bytes_take_number(&table, sizeof(uint64_t), &entries))
        return error_set(parser->error, "an offload bundle is cut off in its header");
    if (entries > MAX_BUNDLE_ENTRIES)
        return error_set(parser->error,
                         "an offload bundle claims %" PRIu64 " entries; the limit is %d", entries,
                         MAX_BUNDLE_ENTRIES);

    *end = bundle.size - table.size;
    for (uint64_t i = 0; i < entries; i++) {
        if (!read_entry(parser, bundle, &table, end))
            return false;
    }
    return true;
}

static bool read_bundle(struct parser *parser, struct bytes bundle, size_t *end)
{
    if (!bytes_start_with(bundle, COMPRESSED_BUNDLE_MAGIC))
        return read_plain_bundle(parser, bundle, end);
    struct decompressed unpacked;
    if (!decompress_bundle(bundle, parser->max_unpacked_bytes, &unpacked, parser->error))
        return false;
    bool ok = read_plain_bundle(parser, (struct bytes){unpacked.data, unpacked.size}, end);
    *end = unpacked.consumed;
    free(unpacked.data);
    return ok;
}

/* The linker puts each source file's bundle after the last, with zeros between. */
static bool read_bundles(struct parser *parser, struct bytes rest)
{
    while (rest.size > 0) {
        size_t end = 1;
        if (rest.data[0] != 0) {
            if (!read_bundle(parser, rest, &end))
                return false;
            parser->bundle++;
        }
        bytes_skip(&rest, end);
    }
    return true;
}

static bool read_host_sections(struct parser *parser, struct bytes file, Elf *elf)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0 || !elf_nextscn(elf, NULL))
        return error_set(parser->error, "its section table is missing, cut off or corrupt");
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name)
            return error_set(parser->error, "its section table is cut off or corrupt");
        if (strcmp(name, BUNDLE_SECTION) != 0)
            continue;
        struct bytes contents;
        if (header.sh_type == SHT_NOBITS ||
            !bytes_slice(file, header.sh_offset, header.sh_size, &contents))
            return error_set(parser->error, "the contents of " BUNDLE_SECTION " are not in it");
        return read_bundles(parser, contents);
    }
    return error_set(parser->error, "it has no " BUNDLE_SECTION " section, so no HIP kernels");
}

static bool read_elf(struct parser *parser, struct bytes file)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)file.data, file.size);
    GElf_Ehdr header;
    bool ok;
    if (!elf || !gelf_getehdr(elf, &header))
        ok = error_set(parser->error, "its ELF header is cut off or corrupt");
    else if (header.e_machine == EM_AMDGPU)
        ok = add_code_object(parser, file);
    else
        ok = read_host_sections(parser, file, elf);
    elf_end(elf);
    return ok;
}

bool binary_parse(struct bytes file, size_t max_unpacked_bytes, struct binary *binary,
                  struct error *error)
{
    *binary = (struct binary){0};
    struct parser parser = {binary, 0, max_unpacked_bytes, error};
    bool ok;
    if (bytes_start_with(file, ELFMAG))
        ok = read_elf(&parser, file);
    else if (bytes_start_with(file, BUNDLE_MAGIC) ||
             bytes_start_with(file, COMPRESSED_BUNDLE_MAGIC))
        ok = read_bundles(&parser, file);
    else
        ok = error_set(error, "not a code object, offload bundle, executable or shared library");

    if (ok && binary->count == 0)
        ok = error_set(error, "it holds no code for AMD GPUs");
    if (!ok)
        binary_free(binary);
    return ok;
}

/* Private and writable, because libelf may write to the memory that it is given. */
static bool map_file(int fd, struct bytes *file, struct error *error)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return error_set(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, "not a regular file");
    if (status.st_size == 0)
        return error_set(error, "the file is empty");
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_NORESERVE, fd, 0);
    if (data == MAP_FAILED)
        return error_set(error, "%s", strerror(errno));
    *file = (struct bytes){data, (size_t)status.st_size};
    return true;
}

bool binary_read(const char *path, struct binary *binary, struct error *error)
{
    struct bytes file = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool ok = map_file(fd, &file, error) && binary_parse(file, MAX_UNPACKED_BYTES, binary, error);
    if (file.data)
        munmap((void *)file.data, file.size);
    if (fd >= 0)
        close(fd);
    return ok || error_prefix(error, "%s: ", path);
}

void binary_free(struct binary *binary)
{
    for (size_t i = 0; i < binary->count; i++) {
        for (size_t k = 0; k < binary->objects[i].kernel_count; k++)
            free(binary->objects[i].kernels[k].symbol);
        free(binary->objects[i].kernels);
    }
    free(binary->objects);
    *binary = (struct binary){0};
}

/* SPDX-License-Identifier: MIT */
#include "common/library_identity.h"

#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/random.h"

enum {
    NOTE_ALIGNMENT = 4,
    /* Independent chains keep the multiplier busy: every case pays for this hash. */
    HASH_LANES = 4,
    HASH_ROTATION = 29,
};

#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

struct search {
    uintptr_t address;
    struct dl_phdr_info *found;
};

static const unsigned char *segment_start(const struct dl_phdr_info *library,
                                          const ElfW(Phdr) * segment)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers */
    return (const unsigned char *)(library->dlpi_addr + segment->p_vaddr);
}

static bool is_read_only(const ElfW(Phdr) * segment)
{
    return segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R;
}

static bool holds(const struct dl_phdr_info *library, uintptr_t address)
{
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        const uintptr_t offset = address - (uintptr_t)segment_start(library, segment);
        if (segment->p_type == PT_LOAD && offset < segment->p_memsz)
            return true;
    }
    return false;
}

static size_t note_padded(size_t bytes)
{
    return (bytes + NOTE_ALIGNMENT - 1) / NOTE_ALIGNMENT * NOTE_ALIGNMENT;
}

static bool find_gnu_build_id(const unsigned char *notes, size_t length, char *build_id)
{
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= length;) {
        memcpy(&note, notes + at, sizeof note);
        const unsigned char *owner = notes + at + sizeof note;
        const unsigned char *bytes = owner + note_padded(note.n_namesz);
        at += sizeof note + note_padded(note.n_namesz) + note_padded(note.n_descsz);
        if (at > length || note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof "GNU" ||
            memcmp(owner, "GNU", sizeof "GNU") != 0)
            continue;
        for (size_t i = 0; i < note.n_descsz && i < BUILD_ID_MAX_BYTES; i++)
            snprintf(build_id + 2 * i, sizeof "ff", "%02x", bytes[i]);
        return true;
    }
    return false;
}

static void hash_block(uint64_t lanes[HASH_LANES], const uint64_t words[HASH_LANES])
{
    for (size_t lane = 0; lane < HASH_LANES; lane++) {
        const uint64_t mixed = (lanes[lane] ^ words[lane]) * HASH_MULTIPLIER;
        lanes[lane] = mixed << HASH_ROTATION | mixed >> (64 - HASH_ROTATION);
    }
}

/* Tells builds apart; it is no defence against forgery. */
static uint64_t hash_bytes(uint64_t hash, const unsigned char *bytes, size_t length)
{
    uint64_t lanes[HASH_LANES] = {length};
    uint64_t words[HASH_LANES];
    for (; length >= sizeof words; bytes += sizeof words, length -= sizeof words) {
        memcpy(words, bytes, sizeof words);
        hash_block(lanes, words);
    }
    memset(words, 0, sizeof words);
    memcpy(words, bytes, length);
    hash_block(lanes, words);
    for (size_t lane = 0; lane < HASH_LANES; lane++) {
        uint64_t state = hash ^ lanes[lane];
        hash = random_next(&state);
    }
    return hash;
}

static void read_build_id(const struct dl_phdr_info *library, struct library_identity *identity)
{
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE && find_gnu_build_id(segment_start(library, segment),
                                                            segment->p_memsz, identity->build_id))
            return;
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (is_read_only(segment))
            hash = hash_bytes(hash, segment_start(library, segment), segment->p_filesz);
    }
    snprintf(identity->build_id, sizeof identity->build_id, "hash-%016" PRIx64, hash);
}

static int visit_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    const struct search *search = context;
    if (!holds(library, search->address))
        return 0;
    *search->found = (struct dl_phdr_info){
        .dlpi_addr = library->dlpi_addr,
        .dlpi_name = library->dlpi_name,
        .dlpi_phdr = library->dlpi_phdr,
        .dlpi_phnum = library->dlpi_phnum,
    };
    return 1;
}

static bool find_library(const void *address, struct dl_phdr_info *library)
{
    struct search search = {.address = (uintptr_t)address, .found = library};
    return dl_iterate_phdr(visit_library, &search) != 0;
}

bool library_identify(const void *address, struct library_identity *identity)
{
    identity->path[0] = '\0';
    identity->build_id[0] = '\0';
    struct dl_phdr_info library;
    if (!find_library(address, &library))
        return false;
    if (!realpath(library.dlpi_name, identity->path))
        snprintf(identity->path, sizeof identity->path, "%s", library.dlpi_name);
    read_build_id(&library, identity);
    return true;
}

bool library_contains(const void *address, const char *text)
{
    struct dl_phdr_info library;
    if (!find_library(address, &library))
        return false;
    for (size_t i = 0; i < library.dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library.dlpi_phdr[i];
        if (is_read_only(segment) &&
            memmem(segment_start(&library, segment), segment->p_filesz, text, strlen(text)))
            return true;
    }
    return false;
}

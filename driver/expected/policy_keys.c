/* SPDX-License-Identifier: MIT */
#include "driver/expected/policy_keys.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "driver/base/memory.h"
#include "driver/expected/files.h"

enum {
    WIDEST_WAVE = 64,
};

/* What every policy starts from, so that a file need not say what no release has changed. */
static const char defaults[] = "wave-granule: 256\n"
                               "engine-minimum: true\n"
                               "use-once: true\n"
                               "chips:\n"
                               "  gfx10??: {wave-granule: 1024}\n"
                               "  gfx???: {wave-granule: 1024, engine-minimum: false}\n"
                               "  gfx[0-7]??: {use-once: false}\n";

struct plain_key {
    const char *name;
    enum policy_key key;
    bool is_flag; /* else a size */
};

static const struct plain_key allocator_keys[] = {
    {"single-limit", POLICY_SINGLE_LIMIT, false},
    {"single-limit-is-int", POLICY_SINGLE_LIMIT_IS_INT, true},
    {"single-limit-is-clamped", POLICY_SINGLE_LIMIT_IS_CLAMPED, true},
    {"stable-request-ids", POLICY_HAS_STABLE_IDS, true},
    {"pool", POLICY_POOL_BYTES, false},
    {"pool-per-xcc", POLICY_POOL_BYTES, false},
    {"max-wave-bytes", POLICY_MAX_WAVE_BYTES, false},
    {"wave-granule", POLICY_WAVE_GRANULE, false},
    {"engine-minimum", POLICY_HAS_ENGINE_MINIMUM, true},
    {"use-once", POLICY_HAS_USE_ONCE, true},
    {0},
};

static const struct plain_key async_keys[] = {
    {"limit-per-xcc", POLICY_ASYNC_LIMIT_PER_XCC, false},
    {"limit-wraps", POLICY_ASYNC_LIMIT_WRAPS, true},
    {"lifts-pool-share", POLICY_ASYNC_LIFTS_POOL_SHARE, true},
    {"alternate", POLICY_HAS_ALTERNATE, true},
    {0},
};

struct chips {
    char pattern[POLICY_CHIPS_BYTES];
};

static const struct chips all_chips;

static void add_row(struct policy *policy, const struct chips *chips, enum policy_key key,
                    uint64_t value)
{
    struct policy_row *row = ARRAY_APPEND(policy->rows, policy->row_count);
    *row = (struct policy_row){.key = key, .value = value};
    memcpy(row->chips, chips->pattern, sizeof row->chips);
}

static bool has_row(const struct policy *policy, enum policy_key key)
{
    for (size_t i = 0; i < policy->row_count; i++) {
        if (policy->rows[i].key == key)
            return true;
    }
    return false;
}

/* A target, a shell pattern, or a family: a target whose last digit is an x. */
static bool read_chips(const struct node *place, const char *text, struct chips *chips,
                       struct error *error)
{
    const size_t length = strlen(text);
    if (length < sizeof chips->pattern && strncasecmp(text, "gfx", strlen("gfx")) == 0) {
        memcpy(chips->pattern, text, length + 1);
        const bool is_family = length > strlen("gfx") && name_equals(text + length - 1, "x");
        if (is_family)
            chips->pattern[length - 1] = '0';
        struct gfx_version gfx;
        const bool is_valid = strpbrk(text, "*?[") || gfx_version_parse(chips->pattern, &gfx);
        if (is_family)
            chips->pattern[length - 1] = '?';
        if (is_valid)
            return true;
    }
    return node_fail(place, error, "'%s' is not a chip family such as gfx94x, gfx12* or gfx90a",
                     text);
}

static bool read_plain_keys(const struct node *mapping, const struct plain_key *keys,
                            const struct chips *chips, struct policy *policy, struct error *error)
{
    for (const struct plain_key *key = keys; key->name; key++) {
        const struct node *node = node_find(mapping, key->name);
        uint64_t bytes = 0;
        bool flag = false;
        if (!node)
            continue;
        if (!(key->is_flag ? node_flag(node, &flag, error) : node_size(node, &bytes, error)))
            return false;
        if (key->key == POLICY_WAVE_GRANULE && (!bytes || bytes % WIDEST_WAVE))
            return node_fail(node, error, "a granule is a multiple of %d bytes", WIDEST_WAVE);
        add_row(policy, chips, key->key, key->is_flag ? flag : bytes);
    }
    return true;
}

static bool read_min_firmware(const struct node *mapping, const char *key,
                              const struct chips *chips, struct policy *policy, struct error *error)
{
    uint32_t version;
    if (!files_count(mapping, key, &version, error))
        return false;
    add_row(policy, chips, POLICY_HAS_ASYNC, true);
    add_row(policy, chips, POLICY_ASYNC_MIN_FIRMWARE, version);
    return true;
}

static bool read_async_reclaim(const struct node *node, const struct chips *chips,
                               struct policy *policy, struct error *error)
{
    static const char *const keys[] = {"min-firmware",     "limit-per-xcc", "limit-wraps",
                                       "lifts-pool-share", "alternate",     NULL};
    if (node->kind == NODE_SCALAR && name_equals(node->text, "none")) {
        add_row(policy, chips, POLICY_HAS_ASYNC, false);
        return true;
    }
    if (!node_check_keys(node, keys, error) ||
        !read_plain_keys(node, async_keys, chips, policy, error) ||
        (!has_row(policy, POLICY_ASYNC_LIMIT_PER_XCC) && !node_get(node, "limit-per-xcc", error)))
        return false;

    const struct node *firmware = node_find(node, "min-firmware");
    if (!firmware)
        return has_row(policy, POLICY_HAS_ASYNC) || node_get(node, "min-firmware", error);
    if (chips != &all_chips || firmware->kind != NODE_MAPPING)
        return read_min_firmware(node, "min-firmware", chips, policy, error);
    for (size_t i = 0; i < firmware->count; i++) {
        const struct node *entry = &firmware->items[i];
        struct chips family;
        if (!read_chips(entry, entry->key, &family, error) ||
            !read_min_firmware(firmware, entry->key, &family, policy, error))
            return false;
    }
    return true;
}

static bool read_allocator(const struct node *mapping, const struct chips *chips,
                           struct policy *policy, struct error *error)
{
    static const char *const levels[] = {[EVENTS_NONE] = "none",
                                         [EVENTS_USE_ONCE_FREES] = "use-once-frees",
                                         [EVENTS_ALL_FREES] = "all-frees",
                                         NULL};
    const struct node *events = node_find(mapping, "events");
    size_t level;
    if (events && !node_choice(events, levels, &level, error))
        return false;
    if (events)
        add_row(policy, chips, POLICY_EVENTS, level);

    const bool pool = node_find(mapping, "pool"), per_xcc = node_find(mapping, "pool-per-xcc");
    if (pool && per_xcc)
        return node_fail(mapping, error, "give either 'pool' or 'pool-per-xcc'");
    if (pool || per_xcc)
        add_row(policy, chips, POLICY_POOL_IS_PER_XCC, per_xcc);

    const struct node *async = node_find(mapping, "async-reclaim");
    return read_plain_keys(mapping, allocator_keys, chips, policy, error) &&
           (!async || read_async_reclaim(async, chips, policy, error));
}

static bool read_targets(const struct node *root, const char *key, bool known,
                         struct policy *policy, struct error *error)
{
    const struct node *list = node_find(root, key);
    if (!list)
        return true;
    if (!files_check_texts(list, error))
        return false;
    size_t count;
    const struct node *items = node_items(list, &count);
    for (size_t i = 0; i < count; i++) {
        struct chips chips;
        if (!read_chips(&items[i], items[i].text, &chips, error))
            return false;
        add_row(policy, &chips, POLICY_KNOWS_CHIP, known);
    }
    return true;
}

static bool read_overrides(const struct node *root, struct policy *policy, struct error *error)
{
    static const char *const keys[] = {POLICY_ALLOCATOR_KEYS, NULL};
    const struct node *overrides = node_find(root, "chips");
    if (overrides && !node_require(overrides, NODE_MAPPING, error))
        return false;
    for (size_t i = 0; overrides && i < overrides->count; i++) {
        const struct node *entry = &overrides->items[i];
        struct chips chips;
        if (!read_chips(entry, entry->key, &chips, error) || !node_check_keys(entry, keys, error) ||
            !read_allocator(entry, &chips, policy, error))
            return false;
    }
    return true;
}

static bool check_is_whole(const struct node *root, struct error *error)
{
    if (!node_find(root, "pool") && !node_find(root, "pool-per-xcc"))
        return node_fail(root, error, "give either 'pool' or 'pool-per-xcc'");
    return node_get(root, "events", error) && node_get(root, "single-limit", error) &&
           node_get(root, "max-wave-bytes", error);
}

bool policy_keys_read(const struct node *roots, size_t count, struct policy *policy,
                      struct error *error)
{
    struct node *base = document_parse("defaults", defaults, strlen(defaults), error);
    if (!base)
        return false;
    /* A file that lists no targets knows them all. */
    add_row(policy, &all_chips, POLICY_KNOWS_CHIP, !node_find(&roots[0], "targets"));

    bool ok = check_is_whole(&roots[0], error) && read_allocator(base, &all_chips, policy, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = read_allocator(&roots[i], &all_chips, policy, error) &&
             read_targets(&roots[i], "targets", true, policy, error) &&
             read_targets(&roots[i], "dropped-targets", false, policy, error);
    ok = ok && read_overrides(base, policy, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = read_overrides(&roots[i], policy, error);
    document_free(base);
    return ok;
}

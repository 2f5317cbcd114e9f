/* SPDX-License-Identifier: MIT */
#include "driver/expected/listing.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "common/suggest.h"
#include "driver/expected/files.h"

bool symptom_parse(const char *name, enum symptom *symptom, struct error *error)
{
    struct suggestion suggestion = {.typed = name};
    for (*symptom = 0; *symptom < SYMPTOM_COUNT; ++*symptom) {
        if (name_equals(name, symptom_name(*symptom)))
            return true;
        suggestion_offer(&suggestion, symptom_name(*symptom));
    }
    error_set(error, "no symptom is called '%s'", name);
    return suggestion_append(&suggestion, error);
}

static bool read_condition(const struct node *entry, const char *key, enum condition *condition,
                           struct error *error)
{
    const struct node *node = node_find(entry, key);
    bool flag;
    if (!node)
        return true;
    if (!node_flag(node, &flag, error))
        return false;
    *condition = flag ? CONDITION_TRUE : CONDITION_FALSE;
    return true;
}

static bool check_releases(const struct node *releases, const struct policies *policies,
                           struct error *error)
{
    if (!files_check_texts(releases, error))
        return false;
    size_t count;
    const struct node *items = node_items(releases, &count);
    for (size_t i = 0; i < count; i++) {
        if (!policies_read_name(policies, &items[i], error))
            return false;
    }
    return true;
}

typedef bool version_reader(const struct node *node, const struct policies *policies,
                            const char **version, struct error *error);

static bool read_release(const struct node *node, const struct policies *policies,
                         const char **version, struct error *error)
{
    const struct policy *policy = policies_read_name(policies, node, error);
    *version = policy ? policy->name : NULL;
    return policy != NULL;
}

static bool read_dotted(const struct node *node, const struct policies *policies,
                        const char **version, struct error *error)
{
    (void)policies;
    return files_version(node, version, error);
}

static bool read_span(const struct node *mapping, version_reader *read,
                      const struct policies *policies, struct version_span *span,
                      struct error *error)
{
    const struct node *since = node_find(mapping, "since");
    const struct node *fixed_in = node_find(mapping, "fixed-in");
    if ((since && !read(since, policies, &span->since, error)) ||
        (fixed_in && !read(fixed_in, policies, &span->fixed_in, error)))
        return false;
    return !since || !fixed_in || strverscmp(span->since, span->fixed_in) < 0 ||
           node_fail(fixed_in, error, "nothing lies between %s and %s", since->text,
                     fixed_in->text);
}

static bool read_component(const struct node *entry, const char *key, struct version_span *span,
                           struct error *error)
{
    static const char *const keys[] = {"since", "fixed-in", NULL};
    const struct node *node = node_find(entry, key);
    if (node && (node->kind != NODE_MAPPING || !node->count))
        return node_fail(node, error, "write '%s: {since: FIRST, fixed-in: FIRST-FIXED}'", key);
    return !node ||
           (node_check_keys(node, keys, error) && read_span(node, read_dotted, NULL, span, error));
}

static bool read_symptom(const struct node *entry, struct listing *listing, struct error *error)
{
    const struct node *symptom = node_find(entry, "symptom");
    if (symptom && symptom->kind == NODE_LIST)
        return node_fail(symptom, error, "an entry has one symptom; write an entry for each");
    listing->symptom = SYMPTOM_ASSERTION;
    if (listing->assertion && !symptom)
        return true;

    const char *name;
    struct error cause;
    if (!files_text(entry, "symptom", &name, error))
        return false;
    if (name_equals(name, "any") && !listing->assertion) {
        listing->symptom = ANY_SYMPTOM;
        return (listing->kind == LISTING_FLAKE && circumstances_have_damage(listing->when)) ||
               node_fail(symptom, error,
                         "'any' is only for a flake whose 'when' names damage to the runtime, "
                         "such as 'released-twice'");
    }
    if (!symptom_parse(name, &listing->symptom, &cause))
        return node_fail(symptom, error, "%s", cause.message);
    return !listing->assertion || listing->symptom == SYMPTOM_ASSERTION ||
           node_fail(symptom, error, "with 'assertion', the symptom is 'assertion'");
}

static bool read_failure(const struct node *entry, struct listing *listing, struct error *error)
{
    const struct node *when = node_find(entry, "when");
    if (!files_optional_text(entry, "assertion", &listing->assertion, error))
        return false;
    listing->assertions = listing->assertion ? CONDITION_TRUE : CONDITION_EITHER;
    return (!when || circumstances_read(when, &listing->when, error)) &&
           read_symptom(entry, listing, error) &&
           files_optional_text(entry, "message", &listing->message, error) &&
           read_condition(entry, "assertions", &listing->assertions, error) &&
           read_condition(entry, "simulated", &listing->simulated, error) &&
           read_condition(entry, "uneven-engines", &listing->uneven_engines, error);
}

#define COMMON_KEYS                                                                                \
    "cases", "gpus", "releases", "since", "fixed-in", "hip", "firmware", "clang", "reason", "issue"

bool listing_read(const struct node *entry, enum listing_kind kind, const struct policies *policies,
                  struct listing *listing, struct error *error)
{
    static const char *const skip_keys[] = {COMMON_KEYS, NULL};
    static const char *const failure_keys[] = {COMMON_KEYS, "symptom",        "when",
                                               "assertion", "message",        "assertions",
                                               "simulated", "uneven-engines", NULL};
    if (!node_check_keys(entry, kind == LISTING_SKIP ? skip_keys : failure_keys, error))
        return false;

    *listing = (struct listing){
        .kind = kind,
        .cases = node_get(entry, "cases", error),
        .gpus = node_find(entry, "gpus"),
        .releases = node_find(entry, "releases"),
    };
    return listing->cases && files_check_texts(listing->cases, error) &&
           (!listing->gpus || files_check_texts(listing->gpus, error)) &&
           (!listing->releases || check_releases(listing->releases, policies, error)) &&
           read_span(entry, read_release, policies, &listing->rocr, error) &&
           read_component(entry, "hip", &listing->hip, error) &&
           read_component(entry, "firmware", &listing->firmware, error) &&
           read_component(entry, "clang", &listing->clang, error) &&
           files_text(entry, "reason", &listing->reason, error) &&
           files_optional_text(entry, "issue", &listing->issue, error) &&
           (kind == LISTING_SKIP || read_failure(entry, listing, error));
}

static bool any_pattern_matches(const struct node *patterns, const char *name)
{
    size_t count;
    const struct node *items = node_items(patterns, &count);
    for (size_t i = 0; i < count; i++) {
        if (fnmatch(items[i].text, name, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

static bool may_be_release(const struct policy *policy, const struct recognition *release)
{
    return strverscmp(policy->name, release->policy->name) >= 0 &&
           strverscmp(policy->name, release->latest->name) <= 0;
}

static bool names_release(const struct node *releases, const struct subject *subject)
{
    size_t count;
    const struct node *items = node_items(releases, &count);
    for (size_t i = 0; i < count; i++) {
        struct error unused; /* the names were checked on loading */
        if (may_be_release(policies_find(subject->policies, items[i].text, &unused),
                           &subject->release))
            return true;
    }
    return false;
}

static bool names_gpu(const struct node *gpus, const struct subject *subject)
{
    return any_pattern_matches(gpus, subject->target) ||
           (subject->card && any_pattern_matches(gpus, subject->card));
}

static bool condition_holds(enum condition condition, bool value)
{
    return condition == CONDITION_EITHER || (condition == CONDITION_TRUE) == value;
}

static bool span_meets(const struct version_span *span, const char *first, const char *last)
{
    return (!span->since || strverscmp(last, span->since) >= 0) &&
           (!span->fixed_in || strverscmp(first, span->fixed_in) < 0);
}

static bool span_has(const struct version_span *span, const char *version)
{
    return version && *version ? span_meets(span, version, version)
                               : !span->since && !span->fixed_in;
}

/* What follows the number does not change its place among others. */
static const char *clang_version(const char *signature)
{
    static const char before[] = "clang version ";
    const char *found = signature ? strstr(signature, before) : NULL;
    return found ? found + strlen(before) : NULL;
}

bool listing_applies(const struct listing *listing, const struct subject *subject)
{
    char firmware[sizeof "4294967295"];
    snprintf(firmware, sizeof firmware, "%" PRIu32, subject->firmware);
    /* A generated case can meet a bug on a GPU where the listed case does not. */
    bool any_case = !subject->case_name;
    return (any_case || any_pattern_matches(listing->cases, subject->case_name)) &&
           (any_case || !listing->gpus || names_gpu(listing->gpus, subject)) &&
           (!listing->releases || names_release(listing->releases, subject)) &&
           span_meets(&listing->rocr, subject->release.policy->name,
                      subject->release.latest->name) &&
           span_has(&listing->hip, subject->hip_version) &&
           span_has(&listing->firmware, firmware) &&
           span_has(&listing->clang, clang_version(subject->compiler)) &&
           condition_holds(listing->assertions, subject->assertions) &&
           condition_holds(listing->simulated, subject->simulated) &&
           condition_holds(listing->uneven_engines, subject->uneven_engines);
}

static bool has_part(const char *text, const char *part)
{
    return !part || (text && strstr(text, part));
}

bool listing_describes(const struct listing *listing, const struct sighting *sighting)
{
    return listing->kind != LISTING_SKIP &&
           (listing->symptom == ANY_SYMPTOM ||
            strcmp(symptom_name(listing->symptom), sighting->symptom) == 0) &&
           (listing->when & ~sighting->circumstances) == 0 &&
           has_part(sighting->assertion, listing->assertion) &&
           has_part(sighting->message, listing->message);
}

/* SPDX-License-Identifier: MIT */
#include "driver/judge/listings.h"

#include <fnmatch.h>
#include <string.h>

#include "driver/base/memory.h"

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

static bool names_release(const struct node *releases, const struct subject *subject)
{
    size_t count;
    const struct node *items = node_items(releases, &count);
    for (size_t i = 0; i < count; i++) {
        struct error unused; /* the names were checked on loading */
        if (policies_find(subject->policies, items[i].text, &unused) == subject->release)
            return true;
    }
    return false;
}

static bool names_gpu(const struct node *gpus, const struct subject *subject)
{
    return any_pattern_matches(gpus, subject->target) ||
           (subject->card && any_pattern_matches(gpus, subject->card->name));
}

static bool condition_holds(enum condition condition, bool value)
{
    return condition == CONDITION_EITHER || (condition == CONDITION_TRUE) == value;
}

static bool applies(const struct listing *listing, const struct subject *subject)
{
    /* A generated case can meet a bug on a GPU where the listed case does not. */
    bool any_case = !subject->case_name;
    return (any_case || any_pattern_matches(listing->cases, subject->case_name)) &&
           (any_case || !listing->gpus || names_gpu(listing->gpus, subject)) &&
           (!listing->releases || names_release(listing->releases, subject)) &&
           condition_holds(listing->assertions, subject->assertions) &&
           condition_holds(listing->simulated, subject->simulated) &&
           condition_holds(listing->uneven_engines, subject->uneven_engines);
}

static bool describes(const struct listing *listing, const struct finding *finding)
{
    return name_equals(listing->symptom, finding->symptom) &&
           (!listing->message || strstr(finding->message, listing->message));
}

/* The first listing of this kind for the subject that describes the finding, if one is given. */
static const struct listing *find_listing(const struct expected *expected,
                                          const struct subject *subject, enum listing_kind kind,
                                          const struct finding *finding)
{
    for (size_t i = 0; i < expected->count; i++) {
        const struct expected_file *file = &expected->files[i];
        if (file->target && file != subject->card)
            continue;
        for (size_t k = 0; k < file->listing_count; k++) {
            const struct listing *listing = &file->listings[k];
            if (listing->kind == kind && applies(listing, subject) &&
                (!finding || describes(listing, finding)))
                return listing;
        }
    }
    return NULL;
}

const char *listings_skip_reason(const struct expected *expected, const struct subject *subject)
{
    const struct listing *skip = find_listing(expected, subject, LISTING_SKIP, NULL);
    return skip ? skip->reason : NULL;
}

static void excuse_findings(struct verdict *verdict, const struct expected *expected,
                            const struct subject *subject)
{
    bool flaked = false;
    for (size_t i = 0; i < verdict->finding_count; i++) {
        struct finding *finding = &verdict->findings[i];
        const struct listing *listing = find_listing(expected, subject, LISTING_FAILURE, finding);
        if (!listing)
            listing = find_listing(expected, subject, LISTING_FLAKE, finding);
        if (listing) {
            finding->known = text_copy(listing->reason);
            flaked |= listing->kind == LISTING_FLAKE;
        }
    }
    if (verdict_first_surprise(verdict))
        return;
    verdict->status = flaked && subject->case_name ? STATUS_FLAKE : STATUS_XFAIL;
    verdict->reason = text_copy(verdict->findings[0].known);
}

void listings_apply(struct trial *trial, const struct expected *expected,
                    const struct subject *subject)
{
    struct verdict *verdict = trial->verdict;
    if (verdict->status == STATUS_FAIL)
        excuse_findings(verdict, expected, subject);
    if (verdict->status != STATUS_PASS || !subject->case_name || !trial->judges_policy)
        return;

    const struct listing *failure = find_listing(expected, subject, LISTING_FAILURE, NULL);
    if (!failure)
        return;
    struct finding *finding = trial_find(
        trial, SYMPTOM_UNEXPECTED_PASS, NO_LAUNCH,
        "the known failure at %s:%u did not happen; if it is fixed, take this release off it",
        failure->cases->path, failure->cases->line);
    finding_expected(finding, "%s", failure->symptom);
    finding_observed(finding, "no finding");
    verdict->status = STATUS_XPASS;
    verdict->reason = text_copy(failure->reason);
}

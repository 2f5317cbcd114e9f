/* SPDX-License-Identifier: MIT */
#include "driver/stress/tally.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/report/secrets.h"
#include "kernels/abi.h"

void tally_add_work(struct tally *tally, const struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->launch_count; i++) {
        tally->launches += timeline->launches[i].result_line != 0;
        tally->bytes_verified += timeline->launches[i].words_checked * sizeof(abi_word);
    }
    coverage_observe(&tally->coverage, timeline);
}

/* Many bugs end in a crash or an assertion, and the first must not hide the others. */
static const char *sign_of(const struct finding *finding)
{
    static const enum topic topics[] = {TOPIC_ACTIVITY, TOPIC_REQUEST, TOPIC_CALL, TOPIC_EXIT};
    if (finding->known)
        return finding->known;
    const char *colon = strchr(finding->message, ':');
    if (colon && strcmp(finding->symptom, symptom_name(SYMPTOM_ASSERTION)) == 0)
        return colon + 1;
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        const char *phrase = circumstances_phrase(finding->circumstances, topics[i]);
        if (*phrase && strstr(finding->message, phrase))
            return phrase;
    }
    return "";
}

bool failure_includes(const struct failure *failure, const struct finding *finding)
{
    return strcmp(failure->symptom, finding->symptom) == 0 && !failure->known == !finding->known &&
           strcmp(failure->sign, sign_of(finding)) == 0;
}

static size_t find_failure(struct tally *tally, const struct finding *finding)
{
    size_t index = 0;
    while (index < tally->failure_count && !failure_includes(&tally->failures[index], finding))
        index++;
    /* What follows from a known bug has many symptoms, which must leave room for a new one. */
    if (index == tally->failure_count && finding->known &&
        index - tally_new_failures(tally) == MAX_KNOWN_FAILURES)
        return MAX_FAILURES;
    if (index == tally->failure_count && index < MAX_FAILURES)
        tally->failures[tally->failure_count++] = (struct failure){
            .symptom = text_copy(finding->symptom),
            .known = text_copy(finding->known),
            .sign = text_copy(sign_of(finding)),
            .layer = finding->layer,
            .always_with = UINT64_MAX,
            .rank = SIZE_MAX,
        };
    return index;
}

static bool is_better_example(const struct failure *failure, const struct job *job, size_t rank)
{
    return rank < failure->rank ||
           (rank == failure->rank &&
            2 * steps_total(&job->test_case->steps) < failure->original_steps);
}

static void take_as_example(struct failure *failure, const struct job *job,
                            const struct finding *finding, size_t rank)
{
    free(failure->message);
    case_free(&failure->example);
    failure->message = text_copy(finding->message);
    secrets_hide_in_text(&failure->message, job->site->settings.launcher);
    failure->example = case_copy(job->test_case);
    failure->original_steps = steps_total(&job->test_case->steps);
    failure->seed = job->seed;
    failure->rank = rank;
}

uint64_t tally_add_findings(struct tally *tally, const struct job *job)
{
    uint64_t seen = 0;
    uint64_t examples = 0;
    size_t rank = 0;
    for (size_t i = 0; i < job->verdict.finding_count; i++) {
        const struct finding *finding = &job->verdict.findings[i];
        const size_t index = find_failure(tally, finding);
        if (index == MAX_FAILURES || (seen >> index & 1))
            continue;
        struct failure *failure = &tally->failures[index];
        seen |= UINT64_C(1) << index;
        failure->runs++;
        if (!failure->known && is_better_example(failure, job, rank)) {
            take_as_example(failure, job, finding, rank);
            examples |= UINT64_C(1) << index;
        }
        rank++;
    }
    for (size_t index = 0; index < tally->failure_count; index++)
        if (seen >> index & 1)
            tally->failures[index].always_with &= seen;
    return examples;
}

size_t tally_new_failures(const struct tally *tally)
{
    size_t count = 0;
    for (size_t i = 0; i < tally->failure_count; i++)
        count += !tally->failures[i].known;
    return count;
}

void tally_free(struct tally *tally)
{
    for (size_t i = 0; i < tally->failure_count; i++) {
        struct failure *failure = &tally->failures[i];
        free(failure->symptom);
        free(failure->known);
        free(failure->sign);
        free(failure->message);
        free(failure->case_path);
        free(failure->record_path);
        free(failure->rerun);
        free(failure->reproducer);
        case_free(&failure->example);
    }
    tally->failure_count = 0;
}

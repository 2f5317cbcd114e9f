/* SPDX-License-Identifier: MIT */
#include "driver/judge/trial.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"

enum {
    MAX_FINDINGS_OF_A_KIND = 3,
    MAX_FINDINGS = 256,
    MAX_NOTES = 32,
    RECENT_KERNELS = 64,
};

/* Only recent names are searched, to stay linear; a name kept twice does no harm. */
static const char *keep_kernel_name(struct verdict *verdict, const char *name)
{
    size_t oldest = saturating_subtract(verdict->kernel_count, RECENT_KERNELS);
    for (size_t i = verdict->kernel_count; i-- > oldest;) {
        if (strcmp(verdict->kernels[i], name) == 0)
            return verdict->kernels[i];
    }
    char **kept = ARRAY_APPEND(verdict->kernels, verdict->kernel_count);
    *kept = text_copy(name);
    return *kept;
}

static uint32_t agent_ordinal(const struct timeline *timeline, uint32_t agent)
{
    return agent == TIMELINE_NONE ? 0 : timeline->agents[agent].ordinal;
}

static void describe_dispatch(const struct timeline *timeline,
                              const struct timeline_dispatch *dispatch,
                              struct judged_launch *judged)
{
    const struct timeline_queue *queue = &timeline->queues[dispatch->queue];
    judged->frame = dispatch->frame;
    judged->path = dispatch->path;
    judged->bound_bytes = dispatch->bound_bytes;
    judged->agent = agent_ordinal(timeline, queue->agent);
    judged->queue = queue->id;
    if (dispatch->alloc == TIMELINE_NONE)
        return;
    const struct timeline_operation *alloc = &timeline->operations[dispatch->alloc];
    judged->slots = alloc->slots;
    if (alloc->start_line && alloc->end_line)
        judged->stall_ns = saturating_subtract(alloc->end_ns, alloc->start_ns);
}

static void describe_launch(struct trial *trial, const struct timeline_launch *launch,
                            struct judged_launch *judged)
{
    const struct timeline *timeline = trial->timeline;
    *judged = (struct judged_launch){
        .kernel = keep_kernel_name(trial->verdict, launch->kernel),
        .frame = launch->frame,
        .path = launch->path,
        .abandoned = launch->abandoned,
        .step = launch->step,
        .line = launch->case_line,
        .agent = agent_ordinal(timeline, launch->agent),
    };
    if (launch->dispatch != TIMELINE_NONE)
        describe_dispatch(timeline, &timeline->dispatches[launch->dispatch], judged);
}

static void find_circumstances(struct trial *trial)
{
    const struct timeline *timeline = trial->timeline;
    const struct timeline_agent *agent = agent_under_test(timeline);
    struct error unused;
    trial->has_rules = agent && geometry_check(&agent->geometry, &unused);
    if (trial->has_rules) {
        struct scratch_settings settings = process_settings(&timeline->processes[agent->process]);
        trial->rules = scratch_rules_derive(trial->policy, &agent->geometry, &settings);
    }
    trial->circumstances = circumstances_of_run(
        &(struct scene){timeline, .rules = trial->has_rules ? &trial->rules : NULL});
    trial->assertion = trial_log_line(trial, ASSERTION_MARK);
}

void trial_begin(struct trial *trial)
{
    find_circumstances(trial);
    const struct timeline *timeline = trial->timeline;
    struct verdict *verdict = trial->verdict;
    verdict->launch_count =
        timeline->launch_count ? timeline->launch_count : timeline->dispatch_count;
    verdict->launches = memory_zeroed(verdict->launch_count, sizeof *verdict->launches);
    trial->launch_has_finding = memory_zeroed(verdict->launch_count, sizeof(bool));

    for (size_t i = 0; i < verdict->launch_count; i++) {
        struct judged_launch *judged = &verdict->launches[i];
        if (timeline->launch_count) {
            describe_launch(trial, &timeline->launches[i], judged);
        } else {
            judged->kernel = keep_kernel_name(verdict, timeline->dispatches[i].kernel);
            describe_dispatch(timeline, &timeline->dispatches[i], judged);
        }
    }
}

bool trial_walk(struct trial *trial, size_t index)
{
    const struct timeline *timeline = trial->timeline;
    trial->line = index < timeline->moment_count ? timeline->moments[index].line : 0;
    return index < timeline->moment_count;
}

void trial_sort(struct trial *trial)
{
    /* An insertion sort, because findings of one layer must stay in the order they were made. */
    struct finding *findings = trial->verdict->findings;
    for (size_t i = 1; i < trial->verdict->finding_count; i++) {
        struct finding moved = findings[i];
        size_t place = i;
        for (; place > 0 && findings[place - 1].layer > moved.layer; place--)
            findings[place] = findings[place - 1];
        findings[place] = moved;
    }
}

void trial_end(struct trial *trial)
{
    for (size_t i = 0; i < trial->verdict->finding_count; i++)
        trial->verdict->findings[i].listing = NULL;
    free(trial->launch_has_finding);
    free(trial->assertion);
    free(trial->listings.items);
}

static bool share_a_count(const struct finding *earlier, const struct sighting *sighting,
                          const struct listing *listing)
{
    return strcmp(earlier->symptom, sighting->symptom) == 0 &&
           earlier->circumstances == sighting->circumstances && earlier->listing == listing;
}

/* Counts it with its like, if they have been shown often enough. */
static bool is_repetition(struct verdict *verdict, const struct sighting *sighting,
                          const struct listing *listing)
{
    size_t shown = 0;
    for (size_t i = 0; i < verdict->finding_count; i++) {
        struct finding *earlier = &verdict->findings[i];
        if (share_a_count(earlier, sighting, listing) && ++shown == MAX_FINDINGS_OF_A_KIND) {
            earlier->occurrences++;
            return true;
        }
    }
    return false;
}

static uint32_t line_of_finding(const struct trial *trial, size_t launch,
                                const struct timeline_problem *problem)
{
    const struct timeline *timeline = trial->timeline;
    if (problem)
        return problem->line;
    if (trial->line)
        return trial->line;
    if (launch < timeline->launch_count && timeline->launches[launch].result_line)
        return timeline->launches[launch].result_line;
    return LINE_AT_END;
}

static circumstances circumstances_at(const struct trial *trial, size_t launch,
                                      const struct timeline_problem *problem)
{
    const struct timeline *timeline = trial->timeline;
    if (!timeline)
        return 0;
    uint32_t dispatch = problem ? problem->dispatch : TIMELINE_NONE;
    if (launch != NO_LAUNCH)
        dispatch = timeline->launch_count ? timeline->launches[launch].dispatch : (uint32_t)launch;
    const struct scene scene = {timeline, trial->has_rules ? &trial->rules : NULL,
                                dispatch == TIMELINE_NONE ? NULL : &timeline->dispatches[dispatch],
                                problem, line_of_finding(trial, launch, problem)};
    return circumstances_of_finding(&trial->circumstances, &scene);
}

const char *trial_phrase(const struct trial *trial, size_t launch, enum topic topic)
{
    return circumstances_phrase(circumstances_at(trial, launch, NULL), topic);
}

/* Each finding is matched before it is counted, so that known ones never crowd out a new one. */
static struct finding *add_finding(struct trial *trial, enum layer layer, const char *symptom,
                                   size_t launch, const struct timeline_problem *problem,
                                   char *message)
{
    struct verdict *verdict = trial->verdict;
    const struct sighting sighting = {symptom, circumstances_at(trial, launch, problem),
                                      trial->assertion, message};
    const struct listing *listing =
        layer == LAYER_SETUP ? NULL : listings_describing(&trial->listings, &sighting);
    const bool is_judged = layer != LAYER_POLICY || trial->judges_policy;
    trial->left_policy |= !is_judged;
    if (is_judged && launch != NO_LAUNCH)
        trial->launch_has_finding[launch] = true;
    if (!is_judged || is_repetition(verdict, &sighting, listing) ||
        (verdict->finding_count >= MAX_FINDINGS && (listing || verdict_first_surprise(verdict)))) {
        free(message);
        return NULL;
    }

    struct finding *finding = ARRAY_APPEND(verdict->findings, verdict->finding_count);
    *finding = (struct finding){
        .layer = layer,
        .symptom = text_copy(symptom),
        .message = message,
        .circumstances = sighting.circumstances,
        .launch = launch,
        .occurrences = 1,
        .listing = listing,
        .known = listing ? text_copy(listing->reason) : NULL,
        .issue = listing ? text_copy(listing->issue) : NULL,
    };
    return finding;
}

struct finding *trial_find(struct trial *trial, enum symptom symptom, size_t launch,
                           const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = text_vformat(format, arguments);
    va_end(arguments);
    return add_finding(trial, symptom_layer(symptom), symptom_name(symptom), launch, NULL, message);
}

struct finding *trial_find_problem(struct trial *trial, const struct timeline_problem *problem,
                                   enum layer layer, const char *symptom, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = text_vformat(format, arguments);
    va_end(arguments);
    return add_finding(trial, layer, symptom, trial_launch_of_problem(trial, problem), problem,
                       message);
}

void finding_expected(struct finding *finding, const char *format, ...)
{
    if (!finding)
        return;
    va_list arguments;
    va_start(arguments, format);
    finding->expected = text_vformat(format, arguments);
    va_end(arguments);
}

void finding_observed(struct finding *finding, const char *format, ...)
{
    if (!finding)
        return;
    va_list arguments;
    va_start(arguments, format);
    finding->observed = text_vformat(format, arguments);
    va_end(arguments);
}

void finding_compare(struct finding *finding, uint64_t expected, uint64_t observed,
                     const char *unit)
{
    finding_expected(finding, "%" PRIu64 " %s", expected, unit);
    finding_observed(finding, "%" PRIu64 " %s", observed, unit);
}

void trial_note(struct trial *trial, const char *format, ...)
{
    struct verdict *verdict = trial->verdict;
    va_list arguments;
    va_start(arguments, format);
    char *note = text_vformat(format, arguments);
    va_end(arguments);

    bool wanted = verdict->note_count < MAX_NOTES;
    for (size_t i = 0; wanted && i < verdict->note_count; i++)
        wanted = strcmp(verdict->notes[i], note) != 0;
    if (wanted)
        *ARRAY_APPEND(verdict->notes, verdict->note_count) = note;
    else
        free(note);
}

char *trial_log_line(const struct trial *trial, const char *part)
{
    const char *log = trial->timeline->end.log_tail;
    const char *start = strstr(log, part);
    if (!start)
        return NULL;
    while (start > log && start[-1] != '\n')
        start--;
    return text_format("%.*s", (int)strcspn(start, "\n"), start);
}

bool trial_has_layer(const struct trial *trial, enum layer layer)
{
    for (size_t i = 0; i < trial->verdict->finding_count; i++) {
        if (trial->verdict->findings[i].layer == layer)
            return true;
    }
    return false;
}

size_t trial_launch_of_dispatch(const struct trial *trial, uint32_t dispatch)
{
    if (dispatch == TIMELINE_NONE)
        return NO_LAUNCH;
    if (trial->timeline->launch_count == 0)
        return dispatch;
    uint32_t launch = trial->timeline->dispatches[dispatch].launch;
    return launch == TIMELINE_NONE ? NO_LAUNCH : launch;
}

size_t trial_launch_of_problem(const struct trial *trial, const struct timeline_problem *problem)
{
    if (problem->launch != TIMELINE_NONE)
        return problem->launch;
    return trial_launch_of_dispatch(trial, problem->dispatch);
}

unsigned trial_expected_paths(const struct trial *trial, size_t launch)
{
    unsigned paths;
    struct error ignored; /* paths_check() reports a list that cannot be read */
    if (launch >= trial->timeline->launch_count ||
        !path_set_parse(trial->timeline->launches[launch].expect, &paths, &ignored))
        return 0;
    return paths;
}

const struct timeline_agent *agent_under_test(const struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->agent_count; i++) {
        if (timeline->agents[i].ordinal == timeline->header.agent ||
            timeline->header.agent == TIMELINE_NONE)
            return &timeline->agents[i];
    }
    return NULL;
}

struct scratch_settings process_settings(const struct timeline_process *process)
{
    struct scratch_settings settings = {0};
    for (size_t i = 0; i < process->setting_count; i++)
        scratch_settings_set(&settings, process->settings[i].name, process->settings[i].value);
    return settings;
}

bool case_took_memory(const struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->memory_reading_count; i++) {
        const char *label = timeline->memory_readings[i].label;
        if (strcmp(label, "fill-memory") == 0 || strcmp(label, "allocate") == 0)
            return true;
    }
    return false;
}

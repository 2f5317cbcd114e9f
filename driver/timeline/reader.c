/* SPDX-License-Identifier: MIT */
#include "driver/timeline/reader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "driver/base/memory.h"

void reader_fail(struct reader *reader, const char *format, ...)
{
    if (reader->failed)
        return;
    reader->failed = true;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->error->message, sizeof reader->error->message, format, arguments);
    va_end(arguments);
}

bool field_exists(const struct reader *reader, const char *key)
{
    return members_find(&reader->fact, key).type != MEMBER_ABSENT;
}

static uint64_t checked_number(struct reader *reader, const char *key, struct member value,
                               uint64_t max)
{
    if (value.type == MEMBER_NUMBER && value.number >= 0 && (uint64_t)value.number <= max)
        return (uint64_t)value.number;
    reader_fail(reader, "'%s' must be a whole number from 0 to %" PRIu64, key, max);
    return 0;
}

uint64_t field_number(struct reader *reader, const char *key)
{
    const struct member value = members_find(&reader->fact, key);
    return value.type ? checked_number(reader, key, value, INT64_MAX) : 0;
}

uint32_t field_number32(struct reader *reader, const char *key)
{
    const struct member value = members_find(&reader->fact, key);
    return value.type ? (uint32_t)checked_number(reader, key, value, UINT32_MAX) : 0;
}

uint64_t field_required_number(struct reader *reader, const char *key)
{
    if (!field_exists(reader, key))
        reader_fail(reader, "'%s' is missing", key);
    return field_number(reader, key);
}

bool field_flag(struct reader *reader, const char *key)
{
    const struct member value = members_find(&reader->fact, key);
    if (value.type && value.type != MEMBER_FLAG)
        reader_fail(reader, "'%s' must be true or false", key);
    return value.type == MEMBER_FLAG && value.number;
}

/* Stores each distinct text once: a million packets name a handful of kernels. */
static const char *keep_text(struct timeline *timeline, const char *text)
{
    void *kept = json_object_iter_at(timeline->texts, text);
    if (kept)
        return json_object_iter_key(kept);
    json_object_set_new_nocheck(timeline->texts, text, json_null());
    return json_object_iter_key(memory_require(json_object_iter_at(timeline->texts, text)));
}

const char *field_text(struct reader *reader, const char *key)
{
    const struct member value = members_find(&reader->fact, key);
    if (value.text)
        return keep_text(reader->timeline, value.text);
    if (value.type == MEMBER_NUMBER) {
        char digits[sizeof "-9223372036854775808"];
        snprintf(digits, sizeof digits, "%" PRId64, value.number);
        return keep_text(reader->timeline, digits);
    }
    if (value.type)
        reader_fail(reader, "'%s' must be text", key);
    return keep_text(reader->timeline, "");
}

size_t field_choice(struct reader *reader, const char *key, const char *const *names, size_t count)
{
    const char *text = members_find(&reader->fact, key).text;
    for (size_t i = 0; text && i < count; i++) {
        if (strcmp(text, names[i]) == 0)
            return i;
    }
    reader_fail(reader, "'%s' must be a word such as \"%s\" or \"%s\"", key, names[0], names[1]);
    return 0;
}

bool field_is_end_edge(struct reader *reader)
{
    static const char *const edges[] = {"start", "end"};
    return field_choice(reader, "edge", edges, COUNT_OF(edges)) == 1;
}

void field_numbers(struct reader *reader, const char *key, uint32_t max, uint32_t *numbers,
                   size_t count)
{
    const struct member values = members_find(&reader->fact, key);
    if (values.type != MEMBER_LIST || (size_t)values.number != count)
        reader_fail(reader, "'%s' must be a list of %zu numbers", key, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (uint32_t)checked_number(reader, key, member_item(&values, i), max);
}

uint32_t reader_new_process(struct reader *reader)
{
    static const struct timeline_library absent = {
        .path = "", .build_id = "", .version = "", .build = ""};
    struct timeline *timeline = reader->timeline;
    const uint32_t index = (uint32_t)timeline->process_count;
    reader->process_states =
        array_grow(reader->process_states, index, sizeof *reader->process_states);
    *ARRAY_APPEND(timeline->processes, timeline->process_count) = (struct timeline_process){
        .pid = reader->pid,
        .program = "",
        .hsa = absent,
        .hip = absent,
        .cuda = absent,
    };
    index_map_set(&reader->processes_by_pid, 0, reader->pid, index);
    return index;
}

uint32_t reader_process(struct reader *reader)
{
    const uint32_t process = index_map_get(&reader->processes_by_pid, 0, reader->pid);
    return process != TIMELINE_NONE ? process : reader_new_process(reader);
}

static uint32_t find_named(struct reader *reader, const struct index_map *map, const char *key)
{
    const uint64_t name = field_required_number(reader, key);
    const uint32_t index = index_map_get(map, reader_process(reader), name);
    if (index == TIMELINE_NONE)
        reader_fail(reader, "no earlier fact introduces %s %" PRIu64 " of process %u", key, name,
                    reader->pid);
    return index;
}

uint32_t reader_agent(struct reader *reader)
{
    return find_named(reader, &reader->agents_by_ordinal, "agent");
}

uint32_t reader_queue(struct reader *reader)
{
    return find_named(reader, &reader->queues_by_id, "queue");
}

uint32_t reader_dispatch_up_to(const struct reader *reader, uint32_t queue, uint64_t index)
{
    const struct queue_state *state = &reader->queue_states[queue];
    size_t low = 0;
    size_t high = state->dispatch_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (reader->timeline->dispatches[state->dispatches[middle]].index <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? state->dispatches[low - 1] : TIMELINE_NONE;
}

uint32_t reader_dispatch(const struct reader *reader, uint32_t queue, uint64_t index)
{
    const uint32_t found = reader_dispatch_up_to(reader, queue, index);
    const bool is_it = found != TIMELINE_NONE && reader->timeline->dispatches[found].index == index;
    return is_it ? found : TIMELINE_NONE;
}

struct timeline_problem *reader_add_bare_problem(struct reader *reader, enum problem_kind kind,
                                                 uint32_t process)
{
    struct timeline *timeline = reader->timeline;
    reader_add_moment(reader, MOMENT_PROBLEM, timeline->problem_count);
    struct timeline_problem *problem = ARRAY_APPEND(timeline->problems, timeline->problem_count);
    *problem = (struct timeline_problem){
        .kind = kind,
        .process = process,
        .queue = TIMELINE_NONE,
        .dispatch = TIMELINE_NONE,
        .launch = TIMELINE_NONE,
        .name = "",
        .message = "",
        .layer = "",
        .expected = "",
        .observed = "",
    };
    return problem;
}

struct timeline_problem *reader_add_problem(struct reader *reader, enum problem_kind kind)
{
    struct timeline_problem *problem =
        reader_add_bare_problem(reader, kind, reader_process(reader));
    problem->step = field_number32(reader, "step");
    problem->case_line = field_number32(reader, "line");
    problem->line = reader->line;
    problem->message = field_text(reader, field_exists(reader, "reason") ? "reason" : "message");
    problem->status = field_number32(reader, "status");
    problem->has_free_bytes = field_exists(reader, "free_bytes");
    problem->free_bytes = field_number(reader, "free_bytes");
    problem->ns = reader->ns;
    return problem;
}

void reader_add_moment(struct reader *reader, enum moment_kind kind, size_t item)
{
    struct timeline *timeline = reader->timeline;
    *ARRAY_APPEND(timeline->moments, timeline->moment_count) =
        (struct timeline_moment){.kind = kind, .item = (uint32_t)item, .line = reader->line};
}

/* SPDX-License-Identifier: MIT */
#include "driver/timeline/timeline.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/decode.h"
#include "common/record.h"
#include "driver/base/memory.h"
#include "driver/model/arithmetic.h"
#include "driver/timeline/reader.h"

enum {
    /* Leaves room for a record that was reformatted, with spaces between its members. */
    MAX_LINE_BYTES = 4 * FACT_MAX_BYTES,
    /* Every count then fits an index. */
    MAX_LINES = 1000000000,
};

struct line {
    char text[MAX_LINE_BYTES];
    size_t length;
    bool is_whole; /* it ends in a newline */
};

struct input {
    FILE *stream;
    size_t next, end; /* in the block */
    char block[MAX_LINE_BYTES];
};

static bool has_bytes(struct input *input)
{
    if (input->next == input->end) {
        input->next = 0;
        input->end = fread(input->block, 1, sizeof input->block, input->stream);
    }
    return input->next < input->end;
}

/* Stops at the end of the line, or where the buffer is full. */
static bool next_line(struct input *input, struct line *line)
{
    line->length = 0;
    line->is_whole = false;
    while (!line->is_whole && line->length < sizeof line->text && has_bytes(input)) {
        const char *start = input->block + input->next;
        if (!*start) {
            /* One NUL stands for a run of them, which is room that no fact was written to. */
            if (!line->length || line->text[line->length - 1])
                line->text[line->length++] = '\0';
            input->next++;
            continue;
        }
        const size_t most = smaller(input->end - input->next, sizeof line->text - line->length);
        const char *newline = memchr(start, '\n', most);
        const size_t length = strnlen(start, newline ? (size_t)(newline - start) : most);
        memcpy(line->text + line->length, start, length);
        line->length += length;
        line->is_whole = start + length == newline;
        input->next += length + line->is_whole;
    }
    return line->is_whole || line->length;
}

static bool is_blank(const char *text, size_t length)
{
    while (length &&
           (text[length - 1] == ' ' || text[length - 1] == '\t' || text[length - 1] == '\r'))
        length--;
    return length == 0;
}

const struct fact_reader *const fact_tables[] = {
    event_facts, queue_facts, pool_facts, worker_facts, simulator_facts, setup_facts, NULL,
};

static const struct fact_reader *find_reader(const char *kind)
{
    for (const struct fact_reader *const *table = fact_tables; *table; table++) {
        for (const struct fact_reader *row = *table; row->kind; row++) {
            if (*row->kind == *kind && strcmp(row->kind, kind) == 0)
                return row;
        }
    }
    return NULL;
}

static bool read_fact(struct reader *reader)
{
    const char *kind = members_find(&reader->fact, "fact").text;
    if (!reader->timeline->header.origin && !(kind && strcmp(kind, "header") == 0))
        return error_set(reader->error, "this is not a record: it does not start with a header");
    if (!kind)
        return error_set(reader->error, "the line has no 'fact' that names its kind");
    const struct fact_reader *row = find_reader(kind);
    if (!row) {
        reader->timeline->unknown_fact_count++;
        return true;
    }
    reader->pid = field_number32(reader, "pid");
    reader->tid = field_number32(reader, "tid");
    reader->ns = field_number(reader, "ns");
    if (row->read)
        row->read(reader);
    return !reader->failed || error_prefix(reader->error, "in this '%s' fact, ", row->kind);
}

static bool read_line(struct reader *reader, struct line *line)
{
    if (reader->line > MAX_LINES)
        return error_set(reader->error, "a record may have %d lines at most", MAX_LINES);
    if (line->length == sizeof line->text)
        return error_set(reader->error, "the line is over %d bytes long", MAX_LINE_BYTES - 1);
    if (is_blank(line->text, line->length))
        return true;

    json_error_t problem;
    if (!members_parse(&reader->fact, line->text, line->length, &problem)) {
        const bool was_cut_off = !line->is_whole && reader->timeline->header.origin;
        return was_cut_off || error_set(reader->error, "the line is not JSON: %s", problem.text);
    }
    const bool is_valid = read_fact(reader);
    members_clear(&reader->fact);
    return is_valid;
}

/* Only the start of a file can have been given a byte order mark. */
static bool decode_first_line(struct line *line, struct error *error)
{
    if (line->length == sizeof line->text)
        return true;
    char *text = text_decode(line->text, line->length, TEXT_FROM_PROGRAM, error);
    if (!text)
        return false;
    line->length = strlen(text);
    memcpy(line->text, text, line->length);
    free(text);
    return true;
}

/* Returns whether there was any. */
static bool drop_torn_text(struct line *line)
{
    const size_t torn = record_torn_bytes(line->text, line->length);
    line->length -= torn;
    memmove(line->text, line->text + torn, torn ? line->length : 0);
    return torn;
}

static bool read_lines(struct reader *reader, FILE *stream, const char *name)
{
    struct line *line = memory_zeroed(1, sizeof *line);
    struct input *input = memory_zeroed(1, sizeof *input);
    input->stream = stream;
    bool is_valid = true;
    uint32_t torn_line = 0;
    while (is_valid && next_line(input, line)) {
        reader->line++;
        if (reader->line > 1 && drop_torn_text(line) && !torn_line)
            torn_line = reader->line;
        is_valid =
            (reader->line > 1 || decode_first_line(line, reader->error)) && read_line(reader, line);
    }
    free(input);
    free(line);
    if (ferror(stream))
        return error_set(reader->error, "cannot read %s: %s", name, strerror(errno));
    if (!is_valid)
        return error_prefix(reader->error, "%s:%u: ", name, reader->line);
    /* Closing a record leaves no NUL in it, so the file was damaged since. */
    if (torn_line && reader->timeline->end.line)
        return error_set(reader->error, "%s:%u: the line has NUL bytes", name, torn_line);
    if (!reader->timeline->header.origin)
        return error_set(reader->error, "%s: the record is empty", name);
    return true;
}

static void reader_free(struct reader *reader)
{
    for (size_t i = 0; i < reader->timeline->process_count; i++)
        free(reader->process_states[i].unsettled_launches);
    for (size_t i = 0; i < reader->timeline->queue_count; i++)
        free(reader->queue_states[i].dispatches);
    free(reader->process_states);
    free(reader->queue_states);
    free(reader->launch_states);
    struct index_map *const maps[] = {
        &reader->processes_by_pid,      &reader->agents_by_ordinal,
        &reader->queues_by_id,          &reader->queues_by_address,
        &reader->launches_by_id,        &reader->first_waiting_by_tag,
        &reader->last_waiting_by_tag,   &reader->open_operations_by_thread,
        &reader->open_limits_by_thread, &reader->blocks_by_base,
    };
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        index_map_free(maps[i]);
}

struct reader *timeline_begin(struct error *error)
{
    struct reader *reader = memory_zeroed(1, sizeof *reader);
    reader->error = error;
    reader->timeline = memory_zeroed(1, sizeof *reader->timeline);
    reader->timeline->texts = memory_require(json_object());
    reader->timeline->end.log_tail = "";
    return reader;
}

void timeline_add(struct reader *reader, json_t *fact)
{
    reader->line++;
    reader->fact.tree = fact;
    reader->failed = reader->failed || !read_fact(reader);
    members_clear(&reader->fact);
}

struct timeline *timeline_finish(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    const bool is_valid = !reader->failed;
    if (is_valid)
        paths_derive(reader);
    reader_free(reader);
    free(reader);
    if (is_valid)
        return timeline;
    timeline_free(timeline);
    return NULL;
}

struct timeline *timeline_read_stream(FILE *stream, const char *name, struct error *error)
{
    struct reader *reader = timeline_begin(error);
    reader->failed = !read_lines(reader, stream, name);
    return timeline_finish(reader);
}

struct timeline *timeline_read(const char *path, struct error *error)
{
    FILE *stream = fopen(path, "re");
    if (!stream) {
        error_set(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    struct timeline *timeline = timeline_read_stream(stream, path, error);
    fclose(stream);
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    if (!timeline)
        return;
    for (size_t i = 0; i < timeline->process_count; i++)
        free(timeline->processes[i].settings);
    free(timeline->processes);
    free(timeline->agents);
    free(timeline->queues);
    free(timeline->dispatches);
    free(timeline->details);
    free(timeline->operations);
    free(timeline->launches);
    free(timeline->bad_lanes);
    free(timeline->limits);
    free(timeline->memory_readings);
    free(timeline->checks);
    free(timeline->host_limits);
    free(timeline->bindings);
    free(timeline->blocks);
    free(timeline->programs);
    free(timeline->distinct_programs);
    free(timeline->suspensions);
    free(timeline->censuses);
    free(timeline->problems);
    free(timeline->moments);
    json_decref(timeline->texts);
    free(timeline);
}

const char *timeline_setting(const struct timeline_process *process, const char *name)
{
    for (size_t i = 0; i < process->setting_count; i++) {
        if (strcmp(process->settings[i].name, name) == 0)
            return process->settings[i].value;
    }
    return NULL;
}

struct dispatch_shape timeline_dispatch_shape(const struct timeline_dispatch *dispatch)
{
    struct dispatch_shape shape = {.frame = dispatch->frame, .wave = dispatch->wave};
    for (size_t axis = 0; axis < 3; axis++) {
        shape.block[axis] = (uint32_t)larger(dispatch->block[axis], 1);
        shape.groups[axis] = larger(divide_up(dispatch->grid[axis], shape.block[axis]), 1);
    }
    return shape;
}

struct timeline_program timeline_program(const struct timeline *timeline, size_t index)
{
    const struct stored_program *stored = &timeline->programs[index];
    struct timeline_program program = timeline->distinct_programs[stored->rest];
    program.read_index = stored->read_index;
    program.line = stored->line;
    program.operation = stored->operation;
    return program;
}

const struct timeline_detail *timeline_detail(const struct timeline *timeline,
                                              const struct timeline_dispatch *dispatch)
{
    static const struct timeline_detail none;
    return dispatch->detail == TIMELINE_NONE ? &none : &timeline->details[dispatch->detail];
}

struct timeline_detail *timeline_add_detail(struct timeline *timeline, uint32_t dispatch)
{
    uint32_t *detail = &timeline->dispatches[dispatch].detail;
    if (*detail != TIMELINE_NONE)
        return &timeline->details[*detail];
    *detail = (uint32_t)timeline->detail_count;
    return ARRAY_APPEND(timeline->details, timeline->detail_count);
}

/* SPDX-License-Identifier: MIT */
/* The tap's facts from the driver's boundary and from the queues' scratch fields. */
#include <string.h>

#include "driver/base/memory.h"
#include "driver/timeline/reader.h"

static void read_pool(struct reader *reader)
{
    const uint32_t agent = reader_agent(reader);
    if (reader->failed)
        return;
    reader->timeline->agents[agent].pool = (struct timeline_pool){
        .line = reader->line,
        .base = field_number(reader, "base"),
        .bytes = field_number(reader, "bytes"),
        .aperture = field_number32(reader, "aperture"),
    };
}

static void read_shut_down(struct reader *reader)
{
    const uint32_t agent = reader_agent(reader);
    if (reader->failed)
        return;
    struct timeline_pool *pool = &reader->timeline->agents[agent].pool;
    pool->leftover_mapped_bytes = field_number(reader, "mapped_bytes");
    pool->leftover_reserved_bytes = field_number(reader, "reserved_bytes");
}

static void read_block(struct reader *reader)
{
    static const char *const changes[] = {
        [BLOCK_MAPPED] = "mapped", [BLOCK_REFUSED] = "refused", [BLOCK_UNMAPPED] = "unmapped"};
    struct timeline *timeline = reader->timeline;
    const struct timeline_block block = {
        .change = (enum block_change)field_choice(reader, "change", changes, COUNT_OF(changes)),
        .agent = reader_agent(reader),
        .line = reader->line,
        .operation = reader_open_operation(reader),
        .base = field_number(reader, "base"),
        .bytes = field_number(reader, "bytes"),
        .driver_free_bytes = field_number(reader, "driver_free_bytes"),
        .on_host = field_flag(reader, "on_host"),
        .requested = field_flag(reader, "requested"),
        .still_mapped = field_flag(reader, "still_mapped"),
        .concurrent = field_flag(reader, "concurrent"),
    };
    if (reader->failed)
        return;
    const uint32_t mapped = index_map_get(&reader->blocks_by_base, block.agent, block.base);
    if (block.change == BLOCK_UNMAPPED && mapped != TIMELINE_NONE)
        timeline->blocks[mapped].unmapped_line = reader->line;
    if (block.change == BLOCK_MAPPED)
        index_map_set(&reader->blocks_by_base, block.agent, block.base,
                      (uint32_t)timeline->block_count);
    reader_add_moment(reader, MOMENT_BLOCK, timeline->block_count);
    *ARRAY_APPEND(timeline->blocks, timeline->block_count) = block;
}

/* The thread's open operation, if it is on that queue. */
static uint32_t operation_on(struct reader *reader, uint32_t queue)
{
    const uint32_t open = reader_open_operation(reader);
    const bool is_on_it =
        open != TIMELINE_NONE && reader->timeline->operations[open].queue == queue;
    return is_on_it ? open : TIMELINE_NONE;
}

static uint32_t keep_distinct(struct reader *reader, const struct timeline_program *program)
{
    struct timeline *timeline = reader->timeline;
    uint32_t *latest = &reader->queue_states[program->queue].latest_programs[program->base != 0];
    if (*latest == TIMELINE_NONE ||
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): padding can only cost a copy. */
        memcmp(&timeline->distinct_programs[*latest], program, sizeof *program) != 0) {
        *latest = (uint32_t)timeline->distinct_program_count;
        *ARRAY_APPEND(timeline->distinct_programs, timeline->distinct_program_count) = *program;
    }
    return *latest;
}

static void read_program(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    struct timeline_program program = {
        .queue = reader_queue(reader),
        .tmpring_size = field_number32(reader, "tmpring_size"),
        .lane_bytes = field_number32(reader, "lane_bytes"),
        .aperture = field_number32(reader, "aperture"),
        .group_aperture = field_number32(reader, "group_aperture"),
        .base = field_number(reader, "base"),
        .xcc_bytes = field_number(reader, "xcc_bytes"),
        .header_before = field_number32(reader, "header_before"),
        .header = field_number32(reader, "header"),
        .cutoff = field_number(reader, "cutoff"),
        .driver_free_bytes = field_number(reader, "driver_free_bytes"),
        .cus = field_number32(reader, "cus"),
        .waves_per_cu = field_number32(reader, "waves_per_cu"),
        .has_narrow_pointers = field_flag(reader, "narrow_pointers"),
        .restarted_early = field_flag(reader, "restarted_early"),
        .is_cut_off = field_exists(reader, "cutoff"),
        .is_initial = field_flag(reader, "initial"),
        .has_cutoff = field_flag(reader, "has_cutoff"),
    };
    field_numbers(reader, "descriptor", UINT32_MAX, program.descriptor,
                  COUNT_OF(program.descriptor));
    if (reader->failed)
        return;
    reader_add_moment(reader, MOMENT_PROGRAM, timeline->program_count);
    *ARRAY_APPEND(timeline->programs, timeline->program_count) = (struct stored_program){
        .read_index = field_number(reader, "read_index"),
        .line = reader->line,
        .operation = operation_on(reader, program.queue),
        .rest = keep_distinct(reader, &program),
    };
}

static void read_suspension(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    const struct timeline_suspension suspension = {
        .operation = operation_on(reader, reader_queue(reader)),
        .cutoff = field_number(reader, "cutoff"),
        .last_used = field_number(reader, "last_used"),
        .ends = field_is_end_edge(reader),
    };
    if (reader->failed || suspension.operation == TIMELINE_NONE)
        return;
    reader_add_moment(reader, MOMENT_SUSPENSION, timeline->suspension_count);
    *ARRAY_APPEND(timeline->suspensions, timeline->suspension_count) = suspension;
}

static void read_census(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    const struct timeline_census census = {
        .agent = reader_agent(reader),
        .has_bytes = field_exists(reader, "free_bytes"),
        .has_hole = field_flag(reader, "hole"),
        .free_bytes = field_number(reader, "free_bytes"),
        .driver_free_bytes = field_number(reader, "driver_free_bytes"),
        .stranded_bytes = field_number(reader, "stranded_bytes"),
        .other_bytes = field_number(reader, "other_bytes"),
    };
    if (reader->failed)
        return;
    reader_add_moment(reader, MOMENT_CENSUS, timeline->census_count);
    *ARRAY_APPEND(timeline->censuses, timeline->census_count) = census;
}

const struct fact_reader pool_facts[] = {
    {"queue-scratch", read_program},
    {"scratch-block", read_block},
    {"census", read_census},
    {"suspension", read_suspension},
    {"scratch-pool", read_pool},
    {"shut-down", read_shut_down},
    {0},
};

/* SPDX-License-Identifier: MIT */
/* The worker's facts: launches and their results, readings, checks, and how it ended. */
#include <inttypes.h>
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/timeline/reader.h"

/* Unlike the tap's facts, the worker's can name an agent that the record lacks. */
static uint32_t agent_if_known(struct reader *reader)
{
    const uint32_t ordinal = field_exists(reader, "agent") ? field_number32(reader, "agent")
                                                           : reader->timeline->header.agent;
    return index_map_get(&reader->agents_by_ordinal, reader_process(reader), ordinal);
}

static uint32_t find_launch(struct reader *reader, uint64_t id)
{
    const uint32_t launch = index_map_get(&reader->launches_by_id, reader_process(reader), id);
    if (launch == TIMELINE_NONE)
        reader_fail(reader, "no earlier fact introduces launch %" PRIu64, id);
    return launch;
}

static void await_packet(struct reader *reader, uint32_t process, uint64_t tag, uint32_t launch)
{
    if (index_map_get(&reader->first_waiting_by_tag, process, tag) == TIMELINE_NONE) {
        index_map_set(&reader->first_waiting_by_tag, process, tag, launch);
    } else {
        const uint32_t last = index_map_get(&reader->last_waiting_by_tag, process, tag);
        reader->launch_states[last].next_with_tag = launch;
    }
    index_map_set(&reader->last_waiting_by_tag, process, tag, launch);
}

void launch_join_packet(struct reader *reader, uint64_t tag, uint32_t dispatch)
{
    const uint32_t process = reader_process(reader);
    const uint32_t launch = index_map_get(&reader->first_waiting_by_tag, process, tag);
    if (launch == TIMELINE_NONE)
        return;
    const uint32_t next = reader->launch_states[launch].next_with_tag;
    index_map_set(&reader->first_waiting_by_tag, process, tag, next);
    if (next == TIMELINE_NONE)
        index_map_set(&reader->last_waiting_by_tag, process, tag, TIMELINE_NONE);
    reader->timeline->launches[launch].dispatch = dispatch;
    reader->timeline->dispatches[dispatch].launch = launch;
}

static void read_launch(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    struct timeline_launch launch = {
        .kernel = field_text(reader, "kernel"),
        .stream = field_text(reader, "stream"),
        .touch = field_text(reader, "touch"),
        .expect = field_text(reader, "expect"),
        .ns = reader->ns,
        .expect_bytes = field_number(reader, "expect_bytes"),
        .has_expect_bytes = field_exists(reader, "expect_bytes"),
        .first_bad = TIMELINE_NONE,
        .process = reader_process(reader),
        .agent = agent_if_known(reader),
        .dispatch = TIMELINE_NONE,
        .id = field_number32(reader, "launch"),
        .step = field_number32(reader, "step"),
        .case_line = field_number32(reader, "line"),
        .line = reader->line,
        .frame = field_number32(reader, "frame"),
        .wave = field_number32(reader, "wave"),
        .cooperative = field_flag(reader, "cooperative"),
    };
    field_numbers(reader, "grid", UINT32_MAX, launch.grid, 3);
    field_numbers(reader, "block", UINT32_MAX, launch.block, 3);
    if (field_exists(reader, "last_block"))
        field_numbers(reader, "last_block", UINT32_MAX, launch.last_block, 3);

    const uint32_t index = (uint32_t)timeline->launch_count;
    *ARRAY_APPEND(timeline->launches, timeline->launch_count) = launch;
    reader->launch_states = array_grow(reader->launch_states, index, sizeof *reader->launch_states);
    reader->launch_states[index].next_with_tag = TIMELINE_NONE;
    struct process_state *process = &reader->process_states[launch.process];
    *ARRAY_APPEND(process->unsettled_launches, process->unsettled_launch_count) = index;
    index_map_set(&reader->launches_by_id, launch.process, launch.id, index);
    if (field_exists(reader, "tag"))
        await_packet(reader, launch.process, field_number(reader, "tag"), index);
    reader_add_moment(reader, MOMENT_LAUNCH, index);
}

static struct timeline_bad_lane read_bad_lane(struct reader *reader)
{
    return (struct timeline_bad_lane){
        .lane = field_number(reader, "lane"),
        .word = field_number(reader, "word"),
        .expected = field_number(reader, "expected"),
        .observed = field_number(reader, "observed"),
        .has_word = field_exists(reader, "word"),
        .is_leftover = field_flag(reader, "leftover"),
        .has_owner = field_exists(reader, "owner_lane"),
        .owner_launch = field_number(reader, "owner_launch"),
        .owner_lane = field_number(reader, "owner_lane"),
        .owner_word = field_number(reader, "owner_word"),
    };
}

static void read_result(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    const uint32_t index = find_launch(reader, field_required_number(reader, "launch"));
    if (reader->failed)
        return;
    struct timeline_launch *launch = &timeline->launches[index];
    launch->result_line = reader->line;
    launch->result_ns = reader->ns;
    launch->lanes = field_number(reader, "lanes");
    launch->bad_lanes = field_number(reader, "bad_lanes");
    launch->missing_lanes = field_number(reader, "missing_lanes");
    launch->repeated_lanes = field_number(reader, "repeated_lanes");
    launch->missing_lane = field_number(reader, "missing_lane");
    launch->repeated_lane = field_number(reader, "repeated_lane");
    launch->names_repeated_lane = field_exists(reader, "repeated_lane");
    launch->words_checked = field_number(reader, "words_checked");
    launch->overlap = field_number32(reader, "overlap");
    if (field_exists(reader, "lane")) {
        launch->first_bad = (uint32_t)timeline->bad_lane_count;
        *ARRAY_APPEND(timeline->bad_lanes, timeline->bad_lane_count) = read_bad_lane(reader);
    }
    reader_add_moment(reader, MOMENT_RESULT, index);
}

static void read_abandoned(struct reader *reader)
{
    const uint32_t index = find_launch(reader, field_required_number(reader, "launch"));
    if (!reader->failed)
        reader->timeline->launches[index].abandoned = true;
}

static void read_hold(struct reader *reader)
{
    const uint32_t index = find_launch(reader, field_required_number(reader, "launch"));
    const bool is_end = field_is_end_edge(reader);
    if (reader->failed)
        return;
    if (!is_end)
        reader->timeline->launches[index].held_line = reader->line;
    reader_add_moment(reader, is_end ? MOMENT_LET_GO : MOMENT_HELD, index);
}

/* A queue starts its packets in order, so those before a settled one have made their requests. */
static void settle_launch(struct reader *reader, uint32_t index)
{
    struct timeline_launch *launch = &reader->timeline->launches[index];
    launch->settled = !launch->abandoned;
    if (launch->dispatch == TIMELINE_NONE || (launch->abandoned && !launch->held_line))
        return;
    struct timeline_dispatch *dispatch = &reader->timeline->dispatches[launch->dispatch];
    dispatch->settled = launch->settled;
    queue_note_reached(&reader->queue_states[dispatch->queue], dispatch->index + 1);
}

static void settle_listed(struct reader *reader, const struct member *ids)
{
    if (ids->type != MEMBER_LIST)
        reader_fail(reader, "'launches' must be a list of numbers");
    for (size_t i = 0; i < (size_t)ids->number && !reader->failed; i++) {
        const struct member id = member_item(ids, i);
        if (id.type != MEMBER_NUMBER)
            reader_fail(reader, "'launches' must be a list of numbers");
        const uint32_t launch = find_launch(reader, (uint64_t)id.number);
        if (!reader->failed)
            settle_launch(reader, launch);
    }
}

static void settle_all(struct reader *reader, struct process_state *process)
{
    for (size_t i = 0; i < process->unsettled_launch_count; i++)
        settle_launch(reader, process->unsettled_launches[i]);
    free(process->unsettled_launches);
    process->unsettled_launches = NULL;
    process->unsettled_launch_count = 0;
}

static void read_settled(struct reader *reader)
{
    if (!field_flag(reader, "settled")) {
        reader_add_problem(reader, PROBLEM_UNSETTLED);
        return;
    }
    const uint32_t process = reader_process(reader);
    const struct member ids = members_find(&reader->fact, "launches");
    if (ids.type)
        settle_listed(reader, &ids);
    else
        settle_all(reader, &reader->process_states[process]);
    reader_add_moment(reader, MOMENT_SETTLED, process);
}

static void read_memory(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    reader_add_moment(reader, MOMENT_MEMORY, timeline->memory_reading_count);
    *ARRAY_APPEND(timeline->memory_readings, timeline->memory_reading_count) =
        (struct timeline_memory){
            .process = reader_process(reader),
            .agent = agent_if_known(reader),
            .step = field_number32(reader, "step"),
            .line = reader->line,
            .label = field_text(reader, "label"),
            .free_bytes = field_number(reader, "free_bytes"),
            .total_bytes = field_number(reader, "total_bytes"),
            .host_bytes = field_number(reader, "host_bytes"),
            .ns = reader->ns,
        };
}

static void read_check(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    *ARRAY_APPEND(timeline->checks, timeline->check_count) = (struct timeline_check){
        .process = reader_process(reader),
        .step = field_number32(reader, "step"),
        .case_line = field_number32(reader, "line"),
        .line = reader->line,
        .kind = field_text(reader, "kind"),
        .from = field_text(reader, "from"),
        .to = field_text(reader, "to"),
        .limit = field_number(reader, "limit"),
    };
}

static void link_launch(struct reader *reader, struct timeline_problem *problem)
{
    if (field_exists(reader, "launch"))
        problem->launch = find_launch(reader, field_number(reader, "launch"));
    if (problem->launch != TIMELINE_NONE)
        problem->dispatch = reader->timeline->launches[problem->launch].dispatch;
}

static void read_call_failed(struct reader *reader)
{
    struct timeline_problem *problem = reader_add_problem(reader, PROBLEM_CALL_FAILED);
    problem->name = field_text(reader, "call");
    problem->wanted = field_flag(reader, "expected");
    link_launch(reader, problem);
}

static void read_check_failed(struct reader *reader)
{
    struct timeline_problem *problem = reader_add_problem(reader, PROBLEM_CHECK_FAILED);
    problem->name = field_text(reader, "symptom");
    problem->layer = field_text(reader, "layer");
    problem->expected = field_text(reader, "expected");
    problem->observed = field_text(reader, "observed");
    link_launch(reader, problem);
}

static void read_activity(struct reader *reader)
{
    static const char *const names[ACTIVITY_COUNT] = WORKER_ACTIVITY_NAMES;
    const size_t activity = field_choice(reader, "name", names, ACTIVITY_COUNT);
    const uint32_t process = reader_process(reader);
    uint32_t *threads = &reader->timeline->processes[process].threads_busy_with[activity];
    const bool is_end = field_is_end_edge(reader);
    if (is_end && !*threads)
        return;
    *threads = is_end ? *threads - 1 : *threads + 1;
    reader->timeline->processes[process].activity_lines[activity] = reader->line;
    if (activity == ACTIVITY_INITIAL_SCRATCH)
        reader_add_moment(reader, is_end ? MOMENT_SEEKING_END : MOMENT_SEEKING_START, process);
}

static void read_host_limit(struct reader *reader)
{
    struct timeline *timeline = reader->timeline;
    *ARRAY_APPEND(timeline->host_limits, timeline->host_limit_count) = (struct timeline_host_limit){
        .resource = field_text(reader, "resource"),
        .value = field_number(reader, "value"),
    };
}

static void read_state_missed(struct reader *reader)
{
    reader_add_problem(reader, PROBLEM_STATE_MISSED);
}

static void read_skip(struct reader *reader)
{
    reader_add_problem(reader, PROBLEM_SKIP);
}

static void read_broken(struct reader *reader)
{
    reader_add_problem(reader, PROBLEM_BROKEN);
}

static void read_finished(struct reader *reader)
{
    const uint32_t process = reader_process(reader);
    reader->timeline->processes[process].finished = true;
}

const struct fact_reader worker_facts[] = {
    {"launch", read_launch},
    {"result", read_result},
    {"abandoned", read_abandoned},
    {"settled", read_settled},
    {"memory", read_memory},
    {"check", read_check},
    {"call-failed", read_call_failed},
    {"check-failed", read_check_failed},
    {"activity", read_activity},
    {"hold", read_hold},
    {"state-missed", read_state_missed},
    {"host-limit", read_host_limit},
    {"skip", read_skip},
    {"broken", read_broken},
    {"finished", read_finished},
    {"copied", NULL},
    {0},
};

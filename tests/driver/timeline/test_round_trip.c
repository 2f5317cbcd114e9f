/* SPDX-License-Identifier: MIT */
/* Random workloads go through the real writer, and must be read back as they were. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/random.h"
#include "common/record.h"
#include "driver/base/memory.h"
#include "driver/timeline/timeline.h"
#include "tests/unit.h"

enum {
    SEEDS = 40,
    CUTS_PER_SEED = 5,
    QUEUES = 4,
    DISPATCHES = 60,
    NAME_PARTS = 12,
    SLOTS = 8,
    WAVE = 64,
};

struct expected_dispatch {
    char kernel[NAME_PARTS * 4 + 1];
    uint64_t index, frame, grid[3], bound_bytes;
    uint32_t queue;
    enum scratch_path path;
};

struct workload {
    uint64_t random;
    struct record record;
    uint64_t next_index[QUEUES];
    bool is_bound[QUEUES];
    struct expected_dispatch dispatches[DISPATCHES];
};

static void write_setup(struct workload *workload)
{
    struct fact fact;
    fact_begin(&fact, "header");
    fact_number(&fact, "format", RECORD_FORMAT);
    record_write(&workload->record, &fact);
    fact_begin(&fact, "agent");
    record_write(&workload->record, &fact);
    for (uint64_t queue = 0; queue < QUEUES; queue++) {
        fact_begin(&fact, "queue-created");
        fact_number(&fact, "queue", queue + 1);
        fact_number(&fact, "agent", 0);
        record_write(&workload->record, &fact);
    }
}

static void invent_dispatch(struct workload *workload, struct expected_dispatch *dispatch)
{
    static const char *const parts[] = {"k", "\"", "\\", "\n", "\x01", "{", "é", "😀", " ", "%s"};
    static const enum scratch_path paths[] = {PATH_NONE, PATH_PRIMARY, PATH_REUSED, PATH_USE_ONCE,
                                              PATH_REDUCED};
    uint64_t *random = &workload->random;
    char *end = dispatch->kernel;
    for (uint64_t count = random_below(random, NAME_PARTS); count; count--)
        end = stpcpy(end, parts[random_below(random, COUNT_OF(parts))]);
    dispatch->queue = (uint32_t)random_below(random, QUEUES);
    dispatch->index = workload->next_index[dispatch->queue] + random_below(random, UINT32_MAX);
    workload->next_index[dispatch->queue] = dispatch->index + 1;
    for (size_t axis = 0; axis < 3; axis++)
        dispatch->grid[axis] = 1 + random_below(random, UINT32_MAX);

    dispatch->path = paths[random_below(random, COUNT_OF(paths))];
    if (dispatch->path == PATH_REUSED && !workload->is_bound[dispatch->queue])
        dispatch->path = PATH_PRIMARY;
    if (dispatch->path == PATH_NONE)
        return;
    dispatch->frame = 1 + random_below(random, UINT32_MAX);
    if (dispatch->path == PATH_REUSED)
        return;
    dispatch->bound_bytes = dispatch->frame * WAVE * (SLOTS - (dispatch->path == PATH_REDUCED));
    workload->is_bound[dispatch->queue] = dispatch->path == PATH_PRIMARY;
}

static void write_event(struct workload *workload, const struct expected_dispatch *dispatch,
                        const char *operation, const char *edge)
{
    struct fact fact;
    fact_begin(&fact, "event");
    fact_number(&fact, "queue", dispatch->queue + 1);
    fact_text(&fact, "operation", operation);
    fact_text(&fact, "edge", edge);
    fact_flag(&fact, "use_once", dispatch->path != PATH_PRIMARY);
    fact_number(&fact, "index", dispatch->index);
    fact_number(&fact, "bytes", dispatch->bound_bytes);
    fact_number(&fact, "slots", SLOTS);
    record_write(&workload->record, &fact);
}

static void write_dispatch(struct workload *workload, const struct expected_dispatch *dispatch)
{
    static const uint64_t block[] = {WAVE, 1, 1};
    struct fact fact;
    fact_begin(&fact, "packet");
    fact_number(&fact, "queue", dispatch->queue + 1);
    fact_number(&fact, "index", dispatch->index);
    fact_number(&fact, "frame", dispatch->frame);
    fact_numbers(&fact, "grid", dispatch->grid, 3);
    fact_numbers(&fact, "block", block, 3);
    fact_text(&fact, "kernel", dispatch->kernel);
    record_write(&workload->record, &fact);
    if (dispatch->bound_bytes) {
        write_event(workload, dispatch, "alloc", "start");
        write_event(workload, dispatch, "alloc", "end");
    }
    if (dispatch->bound_bytes && dispatch->path != PATH_PRIMARY) {
        write_event(workload, dispatch, "free", "start");
        write_event(workload, dispatch, "free", "end");
    }
    fact_begin(&fact, "queue-progress");
    fact_number(&fact, "queue", dispatch->queue + 1);
    fact_number(&fact, "read_index", dispatch->index + 1);
    record_write(&workload->record, &fact);
}

/* A cut may cost the last dispatch its path, and never gives it a wrong one. */
static void assert_read_back(const struct workload *workload, const char *path, bool is_cut)
{
    struct error error = {""};
    struct timeline *timeline = timeline_read(path, &error);
    assert_string_equal(error.message, "");
    assert_true(is_cut || timeline->dispatch_count == DISPATCHES);
    for (size_t i = 0; i < timeline->dispatch_count; i++) {
        const struct timeline_dispatch *read = &timeline->dispatches[i];
        const struct expected_dispatch *written = &workload->dispatches[i];
        assert_string_equal(read->kernel, written->kernel);
        assert_int_equal(read->queue, written->queue);
        assert_int_equal(read->index, written->index);
        assert_int_equal(read->frame, written->frame);
        for (size_t axis = 0; axis < 3; axis++)
            assert_int_equal(read->grid[axis], written->grid[axis]);
        if (is_cut && i + 1 == timeline->dispatch_count && read->path == PATH_UNOBSERVED)
            continue;
        assert_int_equal(read->path, written->path);
        assert_int_equal(read->bound_bytes, written->bound_bytes);
    }
    timeline_free(timeline);
}

static void check_seed(uint64_t seed)
{
    const int fd = memfd_create("record", 0);
    char *path = text_format("/proc/self/fd/%d", fd);
    struct workload workload = {.random = seed};
    assert_true(record_open(&workload.record, path));
    write_setup(&workload);
    const off_t setup_bytes = lseek(fd, 0, SEEK_END);
    for (size_t i = 0; i < DISPATCHES; i++) {
        invent_dispatch(&workload, &workload.dispatches[i]);
        write_dispatch(&workload, &workload.dispatches[i]);
    }
    record_close(&workload.record);
    assert_read_back(&workload, path, false);

    for (size_t cut = 0; cut < CUTS_PER_SEED; cut++) {
        const off_t bytes = lseek(fd, 0, SEEK_END);
        const uint64_t lost = random_below(&workload.random, (uint64_t)(bytes - setup_bytes) / 2);
        assert_int_equal(ftruncate(fd, bytes - (off_t)lost), 0);
        assert_read_back(&workload, path, true);
    }
    free(path);
    close(fd);
}

static void what_is_written_is_read_back_even_if_cut_off(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        check_seed(seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_is_read_back_even_if_cut_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

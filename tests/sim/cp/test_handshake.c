/* SPDX-License-Identifier: MIT */
#include <pthread.h>

#include "tests/sim/cp/support_rig.h"
#include "tests/unit.h"

static const struct firmware_choices plain_firmware;
static const struct rig_launch small_launch = {.frame = 16};
static const struct rig_grant small_grant = {.waves = 8, .wave_size = 1, .lane_bytes = 16};
static const struct rig_grant small_grant_once = {
    .waves = 8, .wave_size = 1, .lane_bytes = 16, .use_once = true};

static void expect_settled(struct rig *rig, const struct rig_queue *queue, int64_t inactive,
                           int64_t pending)
{
    rig_settle(rig);
    assert_int_equal(SHARED_LOAD(queue->inactive.value), inactive);
    assert_int_equal(SHARED_LOAD(queue->pending.value), pending);
}

static void launch_and_grant(struct rig *rig, struct rig_queue *queue, struct rig_grant grant)
{
    rig_launch(queue, small_launch);
    expect_settled(rig, queue, INACTIVE_NEED_SCRATCH, 1);
    rig_grant(queue, grant);
}

static void close_with(struct rig *rig, struct rig_queue *queue)
{
    rig_remove_queue(rig, queue);
    rig_close(rig);
}

static void a_binding_serves_any_grid_but_no_larger_frame(void **state)
{
    struct rig *rig = rig_open("mi210", plain_firmware);
    struct rig_queue *queue = rig_add_queue(rig);
    launch_and_grant(rig, queue, small_grant);
    rig_launch(queue, (struct rig_launch){.frame = 16, .groups = 100000});
    expect_settled(rig, queue, INACTIVE_CARRY_ON, 0);

    rig_launch(queue, (struct rig_launch){.frame = 17});
    expect_settled(rig, queue, INACTIVE_NEED_SCRATCH, 1);
    assert_int_equal(SHARED_LOAD(queue->shared->read_dispatch_id), 2);
    close_with(rig, queue);
}

static void wave32_needs_half_the_lane_size(void **state)
{
    struct rig *rig = rig_open("rx7900xtx", plain_firmware);
    struct rig_queue *queue = rig_add_queue(rig);
    rig_launch(queue, (struct rig_launch){.frame = 32, .wave32 = true});
    expect_settled(rig, queue, INACTIVE_NEED_SCRATCH | INACTIVE_WAVE32, 1);
    rig_grant(queue, (struct rig_grant){.waves = 2, .wave_size = 4, .lane_bytes = 16});
    expect_settled(rig, queue, INACTIVE_CARRY_ON, 0);

    rig_launch(queue, (struct rig_launch){.frame = 32});
    expect_settled(rig, queue, INACTIVE_NEED_SCRATCH, 1);
    close_with(rig, queue);
}

static void use_once_completes_in_the_chosen_order(void **state)
{
    static const struct {
        struct firmware_choices firmware;
        int64_t pending_during_return; /* of the dispatch and the barrier behind it */
    } orders[] = {
        {{.returns_first = true, .barriers_pass = true}, 2},
        {{.returns_first = false, .barriers_pass = false}, 1},
        {{.returns_first = false, .barriers_pass = true}, 0},
    };
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
        struct rig *rig = rig_open("mi210", orders[i].firmware);
        struct rig_queue *queue = rig_add_queue(rig);
        launch_and_grant(rig, queue, small_grant_once);
        rig_submit(queue, (union aql_packet){.header = HSA_PACKET_TYPE_BARRIER_AND});
        expect_settled(rig, queue, INACTIVE_RETURN_SCRATCH, orders[i].pending_during_return);
        rig_take_back(queue);
        expect_settled(rig, queue, INACTIVE_CARRY_ON, 0);
        close_with(rig, queue);
    }
}

static void no_kernel_starts_until_the_use_once_bit_is_clear(void **state)
{
    struct rig *rig = rig_open("mi210", (struct firmware_choices){.barriers_pass = true});
    struct rig_queue *queue = rig_add_queue(rig);
    launch_and_grant(rig, queue, small_grant_once);
    rig_launch(queue, small_launch);
    expect_settled(rig, queue, INACTIVE_RETURN_SCRATCH, 1);
    SHARED_STORE(queue->inactive.value, INACTIVE_CARRY_ON);
    expect_settled(rig, queue, INACTIVE_CARRY_ON, 1);
    SHARED_STORE(queue->shared->scratch_wave64_lane_byte_size, 0);
    SHARED_STORE(queue->shared->queue_properties, 0);
    expect_settled(rig, queue, INACTIVE_NEED_SCRATCH, 1);
    close_with(rig, queue);
}

static void only_new_firmware_offers_async_reclaim(void **state)
{
    static const struct {
        const char *machine;
        uint32_t capabilities;
    } rows[] = {{"mi300x:fw_version=176", 0},
                {"mi300x:fw_version=177", QUEUE_FIRMWARE_RECLAIMS},
                {"mi350x:fw_version=23", 0},
                {"mi350x:fw_version=24", QUEUE_FIRMWARE_RECLAIMS},
                {"mi210:fw_version=1000", 0}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        struct rig *rig = rig_open(rows[i].machine, plain_firmware);
        assert_int_equal(SHARED_LOAD(rig->spare->shared->caps), rows[i].capabilities);
        rig_close(rig);
    }
}

static void version_2_stops_using_a_binding_after_the_cutoff(void **state)
{
    struct rig *rig = rig_open("mi300x", plain_firmware);
    struct rig_queue *queue = rig_add_queue(rig);
    SHARED_STORE(queue->shared->caps, QUEUE_FIRMWARE_RECLAIMS | QUEUE_HAS_VERSION_2);
    SHARED_STORE(queue_tail(queue->shared)->use_index, 1);
    launch_and_grant(rig, queue, small_grant);
    rig_launch(queue, small_launch);
    rig_launch(queue, small_launch);
    expect_settled(rig, queue, INACTIVE_NEED_SCRATCH, 1);
    assert_int_equal(SHARED_LOAD(queue->shared->read_dispatch_id), 2);

    const uint64_t *last_used = &queue_tail(queue->shared)->last_used[RIG_XCCS - 1][BINDING_MAIN];
    assert_int_equal(SHARED_LOAD(*last_used), 0);
    processor_lock(rig->processor);
    queue_set_suspended(processor_find_queue(rig->processor, queue->id), true);
    processor_unlock(rig->processor);
    assert_int_equal(SHARED_LOAD(*last_used), 1);
    close_with(rig, queue);
}

static void alternate_scratch_serves_only_grids_within_its_limit(void **state)
{
    struct rig *rig = rig_open("mi300x", plain_firmware);
    struct rig_queue *queue = rig_add_queue(rig);
    amd_queue_t *shared = queue->shared;
    queue_tail(shared)->alternate_1.location = RIG_SCRATCH;
    queue_tail(shared)->alternate_tmpring_size = 4 | 1 << 12;
    queue_tail(shared)->alternate_wave64_lane_bytes = 16;
    memcpy(queue_tail(shared)->alternate_grid_limit, (uint32_t[AXES]){128, 1, 1},
           sizeof(uint32_t[AXES]));

    rig_launch(queue, small_launch);
    rig_launch(queue, (struct rig_launch){.frame = 16, .groups = 2});
    rig_launch(queue, (struct rig_launch){.frame = 16, .groups = 3});
    expect_settled(rig, queue, INACTIVE_NEED_SCRATCH, 1);
    assert_int_equal(SHARED_LOAD(queue_tail(shared)->alternate_1.use_index), 1);
    close_with(rig, queue);
}

static void a_barrier_waits_for_its_signal_while_other_queues_run(void **state)
{
    struct rig *rig = rig_open("mi210", plain_firmware);
    struct rig_queue *first = rig_add_queue(rig);
    struct rig_queue *second = rig_add_queue(rig);
    rig_launch(first, small_launch);
    rig_submit(second,
               (union aql_packet){.barrier = {.header = HSA_PACKET_TYPE_BARRIER_AND,
                                              .dep_signal[1] = {(uintptr_t)&first->pending}}});
    expect_settled(rig, second, INACTIVE_CARRY_ON, 1);
    rig_grant(first, small_grant);
    expect_settled(rig, second, INACTIVE_CARRY_ON, 0);
    rig_remove_queue(rig, second);
    close_with(rig, first);
}

enum {
    THREADS = 4,
    QUEUES_PER_THREAD = 5,
    LAUNCHES_PER_QUEUE = 3 * RIG_PACKETS,
};

struct launcher {
    pthread_t thread;
    struct rig *rig;
    uint64_t offset;
    unsigned completed;
};

static bool launch_once(struct rig_queue *queue, uint64_t offset)
{
    struct rig_grant grant = small_grant_once;
    grant.offset = offset;
    rig_launch(queue, small_launch);
    if (!rig_await(&queue->inactive.value, INACTIVE_NEED_SCRATCH))
        return false;
    rig_grant(queue, grant);
    if (!rig_await(&queue->inactive.value, INACTIVE_RETURN_SCRATCH))
        return false;
    rig_take_back(queue);
    return rig_await(&queue->pending.value, 0);
}

static void *launch_on_new_queues(void *argument)
{
    struct launcher *launcher = argument;
    for (unsigned i = 0; i < QUEUES_PER_THREAD; i++) {
        struct rig_queue *queue = rig_add_queue(launcher->rig);
        for (unsigned n = 0; n < LAUNCHES_PER_QUEUE && launch_once(queue, launcher->offset); n++)
            launcher->completed++;
        rig_remove_queue(launcher->rig, queue);
    }
    return NULL;
}

static void threads_create_use_and_destroy_queues_at_once(void **state)
{
    struct rig *rig = rig_open("mi210", (struct firmware_choices){.returns_first = true});
    struct launcher launchers[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        launchers[i] = (struct launcher){.rig = rig, .offset = i * RIG_SCRATCH_BYTES / THREADS};
        assert_int_equal(
            pthread_create(&launchers[i].thread, NULL, launch_on_new_queues, &launchers[i]), 0);
    }
    for (unsigned i = 0; i < THREADS; i++) {
        pthread_join(launchers[i].thread, NULL);
        assert_int_equal(launchers[i].completed, QUEUES_PER_THREAD * LAUNCHES_PER_QUEUE);
    }
    rig_close(rig);
}

static void an_extended_packet_waits_for_its_signal_and_then_asks(void **state)
{
    struct rig *rig = rig_open("mi455x", (struct firmware_choices){0});
    struct rig_queue *queue = rig_add_queue(rig);
    amd_signal_t *dependency = rig_allocate(rig, sizeof *dependency);
    dependency->value = 1;
    union aql_packet packet = {.extended = {.format = VENDOR_FORMAT_EXTENDED_DISPATCH,
                                            .block = {32, 1, 1},
                                            .clusters_x = 3,
                                            .clusters_y = 1,
                                            .clusters_z = 1,
                                            .cluster_groups = {1, 1, 1},
                                            .dependency = (uintptr_t)dependency}};
    packet.dispatch.private_segment_size = 16;
    packet.dispatch.kernel_object = (uintptr_t)&queue->kernels[1];
    rig_submit(queue, packet);
    rig_settle(rig);
    assert_int_equal(SHARED_LOAD(queue->inactive.value), INACTIVE_CARRY_ON);
    SHARED_STORE(dependency->value, 0);
    assert_true(rig_await(&queue->inactive.value, INACTIVE_NEED_SCRATCH | INACTIVE_WAVE32));
    rig_remove_queue(rig, queue);
    rig_free(rig, dependency);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_extended_packet_waits_for_its_signal_and_then_asks),
        cmocka_unit_test(a_binding_serves_any_grid_but_no_larger_frame),
        cmocka_unit_test(wave32_needs_half_the_lane_size),
        cmocka_unit_test(use_once_completes_in_the_chosen_order),
        cmocka_unit_test(no_kernel_starts_until_the_use_once_bit_is_clear),
        cmocka_unit_test(only_new_firmware_offers_async_reclaim),
        cmocka_unit_test(version_2_stops_using_a_binding_after_the_cutoff),
        cmocka_unit_test(alternate_scratch_serves_only_grids_within_its_limit),
        cmocka_unit_test(a_barrier_waits_for_its_signal_while_other_queues_run),
        cmocka_unit_test(threads_create_use_and_destroy_queues_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

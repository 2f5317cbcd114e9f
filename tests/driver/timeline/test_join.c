/* SPDX-License-Identifier: MIT */
#include "tests/driver/timeline/support_record.h"
#include "tests/unit.h"

#define LAUNCH(id, tag)                                                                            \
    "{'fact':'launch','launch':" #id ",'tag':" #tag                                                \
    ",'agent':0,'frame':64,'grid':[2,1,1],'block':[64,1,1]}\n"
#define SETTLED(more) "{'fact':'settled','settled':true" more "}\n"

/* A record reads best with one fact on a line. */
/* clang-format off */

static void launches_join_by_tag_whatever_their_order(void **state)
{
    struct timeline *timeline = read_text(
        ONE_QUEUE
        LAUNCH(1, 10)
        LAUNCH(2, 20)
        LAUNCH(3, 30)
        PACKET(0, 64, ",'tag':20")
        PACKET(1, 64, ",'tag':10")
        ALLOC(0, 13631488, "")
        SETTLED(""));
    assert_int_equal(timeline->launches[0].path, PATH_REUSED);
    assert_int_equal(timeline->launches[1].path, PATH_PRIMARY);
    assert_int_equal(timeline->launches[1].bound_bytes, 13631488);
    assert_int_equal(timeline->launches[2].dispatch, TIMELINE_NONE);
    assert_int_equal(timeline->launches[2].path, PATH_UNOBSERVED);
    timeline_free(timeline);
}

static void a_replayed_tag_joins_in_order(void **state)
{
    struct timeline *timeline = read_text(
        ONE_QUEUE
        LAUNCH(1, 10)
        LAUNCH(2, 10)
        PACKET(0, 64, ",'tag':10")
        PACKET(1, 64, ",'tag':10")
        LAUNCH(3, 10)
        PACKET(2, 64, ",'tag':10"));
    for (uint32_t i = 0; i < 3; i++) {
        assert_int_equal(timeline->launches[i].dispatch, i);
        assert_int_equal(timeline->dispatches[i].launch, i);
    }
    timeline_free(timeline);
}

static void settling_covers_only_the_launches_listed(void **state)
{
    struct timeline *timeline = read_text(
        ONE_QUEUE
        LAUNCH(1, 1) PACKET(0, 64, ",'tag':1") ALLOC(0, 13631488, "")
        LAUNCH(2, 2) PACKET(1, 64, ",'tag':2")
        LAUNCH(3, 3) PACKET(2, 64, ",'tag':3")
        SETTLED(",'launches':[1,2]")
        "{'fact':'settled','settled':false}\n");
    assert_int_equal(timeline->launches[1].path, PATH_REUSED);
    assert_false(timeline->launches[2].settled);
    assert_int_equal(timeline->launches[2].path, PATH_UNOBSERVED);
    assert_int_equal(timeline->problems[0].kind, PROBLEM_UNSETTLED);
    timeline_free(timeline);
}

static void nested_events_pair_and_the_return_names_its_packet(void **state)
{
    struct timeline *timeline = read_text(
        ONE_QUEUE
        PACKET(4, 1024, "")
        EVENT(alloc, start, ",'index':4")
        EVENT(free, start, "")
        EVENT(free, end, "")
        EVENT(alloc, end, ",'index':5,'bytes':524288,'slots':8" USE_ONCE)
        RETURN);
    const struct timeline_operation *operations = timeline->operations;
    assert_int_equal(timeline->operation_count, 3);
    assert_int_equal(operations[0].dispatch, 0);
    assert_true(operations[0].end_names_other_packet);
    assert_false(operations[0].crossed);
    assert_int_equal(operations[1].parent, 0);
    assert_int_equal(operations[1].dispatch, TIMELINE_NONE);
    assert_int_equal(operations[2].parent, TIMELINE_NONE);
    assert_int_equal(operations[2].dispatch, 0);
    timeline_free(timeline);
}

static void events_that_do_not_pair_are_kept_for_the_judge(void **state)
{
    struct timeline *timeline = read_text(
        ONE_QUEUE
        EVENT(reclaim, start, "")
        EVENT(free, start, "")
        EVENT(reclaim, end, "")
        EVENT(free, end, ",'tid':9")
        "{'fact':'event','queue':0,'operation':'free','edge':'start'}\n");
    assert_true(timeline->operations[0].crossed);
    assert_int_equal(timeline->operations[1].end_line, 0);
    assert_int_equal(timeline->operations[2].start_line, 0);
    assert_int_equal(timeline->stray_event_count, 1);
    timeline_free(timeline);
}

static void each_process_has_its_own_queues_and_settings(void **state)
{
    struct timeline *timeline = read_text(
        HEADER
        PROCESS(",'pid':7") QUEUE(1, ",'pid':7")
        PROCESS(",'pid':8") QUEUE(1, ",'pid':8")
        "{'fact':'setting','name':'HSA_SCRATCH_MEM','value':'64','pid':8}\n"
        PACKET(0, 64, ",'pid':8")
        PACKET(0, 64, ",'pid':7")
        PROCESS(",'pid':7") QUEUE(1, ",'pid':7")
        PACKET(0, 64, ",'pid':7"));
    assert_int_equal(timeline->process_count, 3);
    assert_int_equal(timeline->dispatches[0].queue, 1);
    assert_int_equal(timeline->dispatches[1].queue, 0);
    assert_int_equal(timeline->dispatches[2].queue, 2);
    assert_null(timeline_setting(&timeline->processes[0], "HSA_SCRATCH_MEM"));
    assert_string_equal(timeline_setting(&timeline->processes[1], "HSA_SCRATCH_MEM"), "64");
    timeline_free(timeline);
}

static void a_reused_address_means_the_newer_queue(void **state)
{
    struct timeline *timeline = read_text(
        ONE_QUEUE
        "{'fact':'queue-destroyed','queue':1,'edge':'start'}\n"
        QUEUE(2, ",'address':4096")
        "{'fact':'queue-destroyed','queue':1,'edge':'end'}\n"
        "{'fact':'violation','symptom':'outside-slot','address':4096}\n");
    assert_int_equal(timeline->problems[0].queue, 1);
    timeline_free(timeline);
}

static void a_dispatch_gets_only_the_counters_that_were_being_collected(void **state)
{
    struct timeline *timeline = read_text(
        ONE_QUEUE
        PACKET(0, 0, ",'counters':'waves'")
        PACKET(1, 0, "")
        "{'fact':'executed','address':4096,'index':0,'waves':2,'valu_instructions':30}\n"
        "{'fact':'executed','address':4096,'index':1,'waves':2,'valu_instructions':30}\n"
        "{'fact':'completed','queue':1,'index':0,'begin_ns':5,'end_ns':6,'ns':7}\n");
    const struct timeline_detail *detail = &timeline->details[timeline->dispatches[0].detail];
    assert_true(detail->has_waves);
    assert_int_equal(detail->waves, 2);
    assert_false(detail->has_valu_instructions);
    assert_int_equal(detail->complete_ns, 7);
    assert_int_equal(timeline->dispatches[1].detail, TIMELINE_NONE);
    timeline_free(timeline);
}

/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_join_by_tag_whatever_their_order),
        cmocka_unit_test(a_replayed_tag_joins_in_order),
        cmocka_unit_test(settling_covers_only_the_launches_listed),
        cmocka_unit_test(nested_events_pair_and_the_return_names_its_packet),
        cmocka_unit_test(events_that_do_not_pair_are_kept_for_the_judge),
        cmocka_unit_test(each_process_has_its_own_queues_and_settings),
        cmocka_unit_test(a_reused_address_means_the_newer_queue),
        cmocka_unit_test(a_dispatch_gets_only_the_counters_that_were_being_collected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

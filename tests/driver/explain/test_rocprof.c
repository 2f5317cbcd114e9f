/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "driver/base/memory.h"
#include "driver/explain/rocprof_counters.h"
#include "driver/explain/rocprof_file.h"
#include "driver/explain/rocprof_scratch.h"
#include "driver/explain/table_number.h"
#include "tests/unit.h"

#define HEADER                                                                                     \
    "Operation,Agent_Id,Queue_Id,Alloc_Flags,Start_Timestamp,End_Timestamp,Allocation_Size"
#define ROW "SCRATCH_MEMORY_ALLOC,Agent 2,1,1,5000,7500,6922240"

static void numbers_are_read_in_every_spelling_that_is_not_ambiguous(void **state)
{
    static const char *const spellings[] = {
        "6922240",
        "6922240.000000",
        "6922240,00",
        "6,922,240",
        "6.922.240,0",
        "6 922 240",
        "6'922'240",
        "'6922240",
        "+006922240",
        "6.92224000e+06",
        "6,922240E+06",
        "6,922,240.00",
        "6\u00A0922\u00A0240",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        uint64_t number = 0;
        bool is_rounded = false;
        assert_null(table_number_parse(spellings[i], ';', &number, &is_rounded));
        assert_int_equal(number, 6922240);
        assert_false(is_rounded);
    }
}

static void other_numbers_are_refused(void **state)
{
    static const char *const spellings[] = {
        "",
        "-1",
        "1.5",
        "16.000",
        "16,000",
        "1,234,56",
        "12 MB",
        "1e",
        "1e-3",
        "1e20",
        "18446744073709551616",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        uint64_t number = 0;
        bool is_rounded = false;
        if (!table_number_parse(spellings[i], ';', &number, &is_rounded))
            fail_msg("'%s' was read as %ju", spellings[i], (uintmax_t)number);
    }
}

static bool parse(const char *bytes, size_t length, struct rocprof_scratch *scratch,
                  struct error *error)
{
    *scratch = (struct rocprof_scratch){0};
    char *text = rocprof_text_decode("t.csv", bytes, length, error);
    const bool is_valid = text && rocprof_scratch_parse("t.csv", text, scratch, error);
    free(text);
    return is_valid;
}

static void assert_reads_the_row(const char *bytes, size_t length)
{
    struct rocprof_scratch scratch;
    struct error error = {""};
    parse(bytes, length, &scratch, &error);
    assert_string_equal(error.message, "");
    assert_int_equal(scratch.queue_count, 1);
    assert_string_equal(scratch.queues[0].agent, "Agent 2");
    assert_int_equal(scratch.queues[0].use_once, 1);
    assert_int_equal(scratch.queues[0].most_bytes, 6922240);
    assert_int_equal(scratch.queues[0].stall_ns, 2500);
    assert_true(scratch.queues[0].ends_unreturned);
    rocprof_scratch_free(&scratch);
}

static void a_spreadsheet_changes_nothing(void **state)
{
    static const char *const files[] = {
        HEADER "\n" ROW,
        HEADER "\nSCRATCH_MEMORY_ALLOC,2,1,1,5000,7500,6922240",
        HEADER "\nSCRATCH_MEMORY_ALLOC,agent\xC2\xA0"
               "2,1,1,5000,7500,6922240",
        "\xEF\xBB\xBF" HEADER "\r\n" ROW "\r\n,,,,,,\r\n\r\n",
        HEADER ",,\r" ROW ",,\r" HEADER ",,\r",
        "sep=;\nMy trace, Tuesday;;\n\n"
        " allocation size ;OPERATION;agent id;queue id;alloc flags;start timestamp;end timestamp\n"
        "6.922.240; \"scratch_memory_alloc\" ; Agent 2 ;1,0;1;5000;7.500\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_reads_the_row(files[i], strlen(files[i]));
}

static void unicode_text_with_tabs_is_read(void **state)
{
    static const char narrow[] = HEADER "\r\n" ROW;
    char wide[2 * sizeof narrow] = "\xFF\xFE";
    for (size_t i = 0; narrow[i]; i++)
        wide[2 + 2 * i] = (char)(narrow[i] == ',' ? '\t' : narrow[i]);
    assert_reads_the_row(wide, sizeof wide);
}

static void rounded_timestamps_are_noticed(void **state)
{
    static const char file[] =
        HEADER "\nSCRATCH_MEMORY_ALLOC,Agent 2,1,0,1.12493E+15,1.12493E+15,4096\n";
    struct rocprof_scratch scratch;
    struct error error;
    assert_true(parse(file, strlen(file), &scratch, &error));
    assert_true(scratch.times_are_rounded);
    assert_false(scratch.sizes_are_rounded);
    rocprof_scratch_free(&scratch);
}

static void a_wrong_file_gets_its_place_and_cause(void **state)
{
    static const char *const files[][2] = {
        {"a,b\n1,2\n", "t.csv: this is neither a record nor"},
        {"Operation,Alloc_Flags\n", "t.csv:1: the header has no column Queue_Id"},
        {HEADER ",queue id\n", "t.csv:1: the header has two columns Queue_Id"},
        {HEADER "\n" ROW "\nSCRATCH_MEMORY_FREE,Agent 2,1", "t.csv:3: the row has 3 cells"},
        {HEADER "\n\n\"SCRATCH_MEM", "t.csv:3: a quote is not closed"},
        {HEADER "\nSCRATCH_MEMORY_FREE,,1,1,5000,7500,1", "t.csv:2: Agent_Id: '' is not like"},
        {HEADER "\nGROW,Agent 2,1,1,5000,7500,1", "t.csv:2: Operation: 'GROW' is not"},
        {HEADER "\n" ROW "x", "t.csv:2: Allocation_Size: '6922240x' is not a whole number"},
        {"{\n\"rocprofiler-sdk-tool\": [", "t.csv:2: "},
        {"{\"format\": 1}", "not rocprofv3's"},
        {"{\"format\": 1, \"runs\": []}", "name their folder"},
        {"{\"rocprofiler-sdk-tool\": [{\"buffer_records\": {\"scratch_memory\": [{}]}}]}",
         "scratch_memory[0]: 'operation' is missing"},
        {"{\"rocprofiler-sdk-tool\": [{\"buffer_records\": {\"scratch_memory\": [{\"operation\": "
         "1, "
         "\"agent_id\": 1, \"queue_id\": 1, \"flags\": 4, \"start_timestamp\": 1, "
         "\"end_timestamp\": 2}]}}]}",
         "scratch_memory[0]: flags: 4 is not a known set"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct rocprof_scratch scratch;
        struct error error;
        assert_false(parse(files[i][0], strlen(files[i][0]), &scratch, &error));
        assert_contains(error.message, files[i][1]);
        rocprof_scratch_free(&scratch);
    }
}

static void a_rounded_counter_is_refused(void **state)
{
    struct counter_values values;
    struct error error;
    assert_false(rocprof_counters_parse(
        "c.csv",
        "Process_Id,Dispatch_Id,Kernel_Name,Grid_Size,Workgroup_Size,Counter_Name,Counter_Value\n"
        "1,1,\"add(int, int)\",64,64,SQ_INSTS_VALU,1.23E+11\n",
        &values, &error));
    assert_contains(error.message, "c.csv:2: Counter_Value: '1.23E+11' was rounded");
    counter_values_free(&values);
}

static void decimals_that_became_millions_are_refused(void **state)
{
    struct counter_values values;
    struct error error;
    assert_false(rocprof_counters_parse(
        "c.csv",
        "Process_Id;Dispatch_Id;Kernel_Name;Grid_Size;Workgroup_Size;Counter_Name;Counter_Value\n"
        "1;1;add;256;64;SQ_WAVES;4.000.000\n",
        &values, &error));
    assert_contains(error.message, "c.csv:2: Counter_Value: '4.000.000' may be six decimals");
    counter_values_free(&values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_in_every_spelling_that_is_not_ambiguous),
        cmocka_unit_test(other_numbers_are_refused),
        cmocka_unit_test(a_spreadsheet_changes_nothing),
        cmocka_unit_test(unicode_text_with_tabs_is_read),
        cmocka_unit_test(rounded_timestamps_are_noticed),
        cmocka_unit_test(a_wrong_file_gets_its_place_and_cause),
        cmocka_unit_test(a_rounded_counter_is_refused),
        cmocka_unit_test(decimals_that_became_millions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: MIT */
#include "driver/explain/rocprof_counters.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/explain/rocprof_file.h"
#include "driver/explain/table.h"
#include "driver/model/arithmetic.h"
#include "driver/timeline/index_map.h"

static const struct {
    const char *name, *summed_name;
} counters[] = {
    [COUNTER_KIND_WAVES] = {"SQ_WAVES", "SQ_WAVES_sum"},
    [COUNTER_KIND_VALU_INSTRUCTIONS] = {"SQ_INSTS_VALU", "SQ_INSTS_VALU_sum"},
};

/* Returns false for a counter that is of no interest. */
static bool recognise_counter(const char *name, struct counter_value *value)
{
    for (enum counter_kind kind = 0; name && kind < COUNT_OF(counters); kind++) {
        value->kind = kind;
        value->is_sum = names_match(name, counters[kind].summed_name);
        if (value->is_sum || names_match(name, counters[kind].name))
            return true;
    }
    return false;
}

static void add_value(struct counter_values *values, struct counter_value value, const char *kernel)
{
    value.kernel = text_copy(kernel ? kernel : "");
    *ARRAY_APPEND(values->items, values->count) = value;
}

enum column {
    COLUMN_PID,
    COLUMN_DISPATCH,
    COLUMN_KERNEL,
    COLUMN_GRID,
    COLUMN_BLOCK,
    COLUMN_NAME,
    COLUMN_VALUE,
    COLUMN_COUNT,
};

static const char *const column_names[COLUMN_COUNT] = {
    [COLUMN_PID] = "Process_Id",       [COLUMN_DISPATCH] = "Dispatch_Id",
    [COLUMN_KERNEL] = "Kernel_Name",   [COLUMN_GRID] = "Grid_Size",
    [COLUMN_BLOCK] = "Workgroup_Size", [COLUMN_NAME] = "Counter_Name",
    [COLUMN_VALUE] = "Counter_Value",
};

/* Where a point groups digits, a spreadsheet takes rocprofv3's 4.000000 for four million. */
static bool has_regrouped_decimals(const char *text)
{
    static const char ending[] = ".000.000";
    return strlen(text) > strlen(ending) &&
           strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}

static bool read_csv_row(const struct table *table, const size_t columns[COLUMN_COUNT],
                         struct counter_values *values, struct error *error)
{
    struct counter_value value = {0};
    if (!recognise_counter(table_text(table, columns[COLUMN_NAME]), &value))
        return true;
    if (has_regrouped_decimals(table_text(table, columns[COLUMN_VALUE])))
        return table_blame(
            table, columns[COLUMN_VALUE],
            "may be six decimals that a spreadsheet took for millions; use the original file",
            error);
    if (!table_number(table, columns[COLUMN_PID], &value.pid, NULL, error) ||
        !table_number(table, columns[COLUMN_DISPATCH], &value.dispatch_id, NULL, error) ||
        !table_number(table, columns[COLUMN_GRID], &value.grid_items, NULL, error) ||
        !table_number(table, columns[COLUMN_BLOCK], &value.block_items, NULL, error) ||
        !table_number(table, columns[COLUMN_VALUE], &value.value, NULL, error))
        return false;
    add_value(values, value, table_text(table, columns[COLUMN_KERNEL]));
    return true;
}

static bool read_csv(const char *path, const char *text, struct counter_values *values,
                     struct error *error)
{
    struct table table;
    if (!table_open(&table, path, text, column_names[COLUMN_NAME]))
        return error_set(
            error, "%s: this is not rocprofv3's counter collection, whose header has a column %s",
            path, column_names[COLUMN_NAME]);
    size_t columns[COLUMN_COUNT];
    enum table_step step = TABLE_ROW;
    for (size_t i = 0; i < COLUMN_COUNT && step == TABLE_ROW; i++) {
        if (!table_require_column(&table, column_names[i], &columns[i], error))
            step = TABLE_ERROR;
    }
    while (step == TABLE_ROW && (step = table_next_row(&table, error)) == TABLE_ROW) {
        if (!read_csv_row(&table, columns, values, error))
            step = TABLE_ERROR;
    }
    table_close(&table);
    return step == TABLE_END;
}

/* A JSON list of things with names, which records refer to by id. */
struct directory {
    const json_t *list;
    const char *name_key;
    struct index_map positions;
};

static struct directory directory_open(const json_t *list, const char *id_key, const char *name_key)
{
    struct directory directory = {.list = list, .name_key = name_key};
    for (uint32_t i = 0; i < json_array_size(list); i++) {
        uint64_t id = 0;
        struct error ignored;
        if (rocprof_json_number(json_array_get(list, i), id_key, &id, &ignored))
            index_map_set(&directory.positions, 0, id, i);
    }
    return directory;
}

/* NULL if the id is unknown. */
static const char *directory_name(const struct directory *directory, uint64_t id)
{
    const json_t *entry =
        json_array_get(directory->list, index_map_get(&directory->positions, 0, id));
    return json_string_value(json_object_get(entry, directory->name_key));
}

struct json_process {
    uint64_t pid;
    struct directory counters, kernels;
};

static bool read_volume(const json_t *info, const char *key, uint64_t *items, struct error *error)
{
    static const char *const axes[] = {"x", "y", "z"};
    *items = 1;
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        uint64_t length = 0;
        if (!rocprof_json_number(json_object_get(info, key), axes[i], &length, error))
            return error_prefix(error, "%s: ", key);
        *items = saturating_multiply(*items, length);
    }
    return true;
}

static bool read_json_dispatch(const struct json_process *process, const json_t *dispatch,
                               struct counter_values *values, struct error *error)
{
    const json_t *info =
        json_object_get(json_object_get(dispatch, "dispatch_data"), "dispatch_info");
    const json_t *records = json_object_get(dispatch, "records");
    struct counter_value value = {.pid = process->pid};
    uint64_t kernel = 0;
    if (!rocprof_json_number(info, "dispatch_id", &value.dispatch_id, error) ||
        !rocprof_json_number(info, "kernel_id", &kernel, error) ||
        !read_volume(info, "grid_size", &value.grid_items, error) ||
        !read_volume(info, "workgroup_size", &value.block_items, error))
        return false;
    for (size_t i = 0; i < json_array_size(records); i++) {
        uint64_t counter = 0;
        if (!rocprof_json_number(json_array_get(records, i), "counter_id", &counter, error))
            return false;
        if (!recognise_counter(directory_name(&process->counters, counter), &value))
            continue;
        if (!rocprof_json_number(json_array_get(records, i), "value", &value.value, error))
            return false;
        add_value(values, value, directory_name(&process->kernels, kernel));
    }
    return true;
}

static bool read_json_process(const json_t *object, struct counter_values *values,
                              struct error *error)
{
    const json_t *dispatches =
        json_object_get(json_object_get(object, "callback_records"), "counter_collection");
    struct json_process process = {
        .counters = directory_open(json_object_get(object, "counters"), "id", "name"),
        .kernels =
            directory_open(json_object_get(object, "kernel_symbols"), "kernel_id", "kernel_name"),
    };
    bool is_valid =
        rocprof_json_number(json_object_get(object, "metadata"), "pid", &process.pid, error) ||
        error_prefix(error, "metadata: ");
    for (size_t i = 0; is_valid && i < json_array_size(dispatches); i++)
        is_valid = read_json_dispatch(&process, json_array_get(dispatches, i), values, error) ||
                   error_prefix(error, "counter_collection[%zu]: ", i);
    index_map_free(&process.counters.positions);
    index_map_free(&process.kernels.positions);
    return is_valid;
}

static bool read_json(const char *path, const char *text, struct counter_values *values,
                      struct error *error)
{
    json_t *processes = rocprof_json_parse(path, text, error);
    bool is_valid = processes != NULL;
    for (size_t i = 0; is_valid && i < json_array_size(processes); i++)
        is_valid = read_json_process(json_array_get(processes, i), values, error) ||
                   error_prefix(error, "%s: ", path);
    json_decref(processes);
    return is_valid;
}

bool rocprof_counters_parse(const char *path, const char *text, struct counter_values *values,
                            struct error *error)
{
    *values = (struct counter_values){0};
    if (!(rocprof_is_json(text) ? read_json : read_csv)(path, text, values, error))
        return false;
    return values->count || error_set(error, "%s: it has no value of %s or %s", path,
                                      counters[COUNTER_KIND_WAVES].name,
                                      counters[COUNTER_KIND_VALU_INSTRUCTIONS].name);
}

void counter_values_free(struct counter_values *values)
{
    for (size_t i = 0; i < values->count; i++)
        free(values->items[i].kernel);
    free(values->items);
}

/* SPDX-License-Identifier: MIT */
#include "driver/report/device_table.h"

#include <string.h>

#include "common/size.h"
#include "driver/base/memory.h"
#include "driver/report/text.h"

enum {
    LABEL_WIDTH = 12,
    CELL_WIDTH = 12,
    OWNER_WIDTH = 7,
    BYTES_WIDTH = 9,
    KIND_WIDTH = 30,
    POOL_WIDTH = OWNER_WIDTH + BYTES_WIDTH + 2 + KIND_WIDTH,
};

struct cell {
    char text[64];
};

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static long long number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static bool flag_of(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static bool is_gpu(const json_t *agent)
{
    return strcmp(text_of(agent, "type"), "gpu") == 0;
}

/* A GPU has the number that --agent takes. */
static struct cell label_of(const json_t *agent)
{
    struct cell label;
    snprintf(label.text, sizeof label.text, "%s %lld", is_gpu(agent) ? "GPU" : "CPU",
             number_of(agent, is_gpu(agent) ? "agent" : "node"));
    return label;
}

static void begin_row(FILE *stream, const char *label)
{
    terminal_printf(stream, "  %-*s", LABEL_WIDTH, label);
}

static void print_heading(FILE *stream, const json_t *devices)
{
    if (flag_of(devices, "simulated"))
        terminal_colour_printf(stream, COLOUR_BOLD, "Simulated %s\n", text_of(devices, "machine"));
    else
        terminal_colour_printf(stream, COLOUR_BOLD, "This machine\n");

    static const char *const names[] = {"hsa", "hip", "cuda"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const json_t *library = json_object_get(json_object_get(devices, "libraries"), names[i]);
        if (!library)
            continue;
        begin_row(stream, names[i]);
        terminal_printf(stream, "%s, %s\n", text_of(library, "version"), text_of(library, "path"));
    }
}

static void print_scratch(FILE *stream, const json_t *agent, const char *policy)
{
    const json_t *scratch = json_object_get(agent, "scratch");
    const json_t *frames = json_object_get(scratch, "frames");
    if (!json_is_object(scratch))
        return;
    begin_row(stream, "geometry");
    terminal_printf(stream, "CUs %lld, engines %lld, XCCs %lld, scratch slots %lld\n",
                    number_of(agent, "cus"), number_of(scratch, "engines"),
                    number_of(scratch, "xccs"), number_of(scratch, "slots"));
    begin_row(stream, "scratch");
    terminal_printf(stream, "use-once above %s, async reclaim %s (policy %s)\n",
                    size_format(number_of(scratch, "use_once_limit")).text,
                    flag_of(scratch, "async_reclaim") ? "on" : "off", policy);
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *limits = json_array_get(frames, i);
        begin_row(stream, "");
        terminal_printf(stream, "wave%lld: largest primary frame %lld B, largest frame %lld B\n",
                        number_of(limits, "wave"), number_of(limits, "largest_primary_frame"),
                        number_of(limits, "largest_frame"));
    }
}

static void print_agent(FILE *stream, const json_t *agent, const char *policy)
{
    terminal_colour_printf(stream, COLOUR_BOLD, "\n%s: %s\n", label_of(agent).text,
                           text_of(agent, "name"));
    begin_row(stream, "identity");
    if (!is_gpu(agent)) {
        terminal_printf(stream, "node %lld, %lld cores\n", number_of(agent, "node"),
                        number_of(agent, "cus"));
        return;
    }
    terminal_printf(stream, "node %lld, PCI %s%s%s\n", number_of(agent, "node"),
                    text_of(agent, "pci_address"), *text_of(agent, "uuid") ? ", " : "",
                    text_of(agent, "uuid"));
    begin_row(stream, "ISA");
    terminal_printf(stream, "%s, firmware %lld\n", text_of(agent, "isa"),
                    number_of(agent, "firmware"));
    begin_row(stream, "HIP device");
    if (json_is_integer(json_object_get(agent, "hip_device"))) {
        terminal_printf(stream, "%lld\n", number_of(agent, "hip_device"));
        begin_row(stream, "kernels");
        terminal_printf(stream, "%s%s\n", text_of(agent, "code_object"), text_of(agent, "problem"));
    } else {
        terminal_printf(stream, "none: HIP does not offer it\n");
    }
    print_scratch(stream, agent, policy);
}

/* The last is not padded, so that no line ends in blanks. */
static void print_cell(FILE *stream, const char *text, size_t column, size_t column_count)
{
    bool is_last = column + 1 == column_count;
    terminal_printf(stream, is_last ? "%-*s\n" : "%-*s ", is_last ? 0 : CELL_WIDTH - 1, text);
}

static void begin_matrix(FILE *stream, const char *title, int width, const json_t *agents)
{
    terminal_colour_printf(stream, COLOUR_BOLD, "\n%-*s", 2 + width, title);
    for (size_t i = 0; i < json_array_size(agents); i++)
        print_cell(stream, label_of(json_array_get(agents, i)).text, i, json_array_size(agents));
}

static void print_pool(FILE *stream, const json_t *owner, const json_t *pool)
{
    struct cell kind;
    const char *grain = text_of(pool, "grain");
    snprintf(kind.text, sizeof kind.text, "%s%s%s", *grain ? grain : text_of(pool, "segment"),
             flag_of(pool, "kernarg") ? ", kernarg" : "",
             flag_of(pool, "allocatable") ? ", allocatable" : "");
    terminal_printf(stream, "  %-*s%*s  %-*s", OWNER_WIDTH, label_of(owner).text, BYTES_WIDTH,
                    size_format(number_of(pool, "bytes")).text, KIND_WIDTH, kind.text);

    const json_t *access = json_object_get(pool, "access");
    for (size_t i = 0; i < json_array_size(access); i++)
        print_cell(stream, json_string_value(json_array_get(access, i)), i,
                   json_array_size(access));
}

static void print_pools(FILE *stream, const json_t *agents)
{
    begin_matrix(stream, "Memory pools, and access by", POOL_WIDTH, agents);
    for (size_t owner = 0; owner < json_array_size(agents); owner++) {
        const json_t *pools = json_object_get(json_array_get(agents, owner), "pools");
        for (size_t i = 0; i < json_array_size(pools); i++)
            print_pool(stream, json_array_get(agents, owner), json_array_get(pools, i));
    }
}

static void print_links(FILE *stream, const json_t *agents)
{
    begin_matrix(stream, "Links, to", LABEL_WIDTH, agents);
    for (size_t from = 0; from < json_array_size(agents); from++) {
        const json_t *links = json_object_get(json_array_get(agents, from), "links");
        begin_row(stream, label_of(json_array_get(agents, from)).text);
        for (size_t to = 0; to < json_array_size(links); to++) {
            const json_t *link = json_array_get(links, to);
            struct cell cell = {"-"};
            if (json_is_object(link))
                snprintf(cell.text, sizeof cell.text, "%s %lld", text_of(link, "type"),
                         number_of(link, "distance"));
            print_cell(stream, cell.text, to, json_array_size(links));
        }
    }
}

void device_table_print(FILE *stream, const json_t *devices)
{
    const json_t *agents = json_object_get(devices, "agents");
    print_heading(stream, devices);
    for (size_t i = 0; i < json_array_size(agents); i++)
        print_agent(stream, json_array_get(agents, i), text_of(devices, "policy"));
    print_pools(stream, agents);
    print_links(stream, agents);
}

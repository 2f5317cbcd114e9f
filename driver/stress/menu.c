/* SPDX-License-Identifier: MIT */
#include "driver/stress/menu.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/random.h"
#include "driver/base/memory.h"
#include "kernels/table.h"

#define BAR_AND_NAME(id, symbol, name, ...) "|" name
/* The lasting streams, and with them their queues' scratch, pass from one program to the next. */
#define LASTING_STREAMS "a|b|c"
#define PASSING_STREAMS "d|e"
#define STREAMS LASTING_STREAMS "|" PASSING_STREAMS
#define BUFFERS "p|q"
#define GRAPHS "g|h"
#define NO_OFFERS ((const struct offer[]){{0}})
#define OFFERS(...) ((const struct offer[]){__VA_ARGS__, {0}})

static const struct offer any_size_offers[] = {
    {"frame", 100,
     "granule|granule|largest-primary|smallest-use-once|pool-frame|largest-frame "
     "|||*2|*3|/2|/3|/#16|*3/4 |||+4|-4"},
    {"grid", 90, "engines|engine-minimum|cus|all-slots|all-slots |||*2|/2|/3|/8 |||+1|-1|+#40"},
    {"block", 50, "1|32|33|65|128|256|1024|#1024|#16,#16|#8,#8,#4"},
    {"wave", 30, "32|64"},
    {"touch", 30, "edges"},
    {"stream", 70, STREAMS},
    {"wait", 55, "no|no|started"},
    {"hold-ms", 25, "#40"},
    {"results", 30, "device"},
    {0},
};

static const struct offer named_kernel_offers[] = {
    {"kernel", 100, &PLAIN_KERNELS(BAR_AND_NAME)[1]},
    {"grid", 90, "#8|#100|engines|cus|all-slots|#6,#6|#3,#3,#3"},
    {"block", 50, "1|33|128|256|#1024|#16,#16|#8,#8,#4"},
    {"wave", 30, "32|64"},
    {"stream", 70, STREAMS},
    {"wait", 55, "no|no|started"},
    {"hold-ms", 15, "#40"},
    {"results", 30, "device"},
    {0},
};

/* Seven levels fit the least stack that is offered. */
static const struct offer recursion_offers[] = {
    {"kernel", 100, "recursion"},
    {"depth", 100, "#7"},
    {"grid", 90, "#8|engines|cus"},
    {"wave", 30, "32|64"},
    {"stream", 70, STREAMS},
    {"wait", 50, "no"},
    {0},
};

/* No more than one small group per CU, so that all of them can be resident. */
static const struct offer cooperative_offers[] = {
    {"frame", 100, "granule|largest-primary|smallest-use-once |*2"},
    {"grid", 90, "engines|cus"},
    {"cooperative", 100, "true"},
    {"stream", 70, STREAMS},
    {0},
};

static const struct offer async_limit_offers[] = {
    {"bytes", 100, "0|#64MiB|#8GiB|use-once-limit/2|pool/2"},
    {0},
};

/* Only a bare queue takes these. */
static const struct offer partial_group_offers[] = {
    {"frame", 100, "granule|largest-primary|smallest-use-once ||*2|/3"},
    {"grid", 100, "1|engines|engine-minimum|cus ||+1|+#9"},
    {"block", 50, "65|128|256|1024"},
    {"last-block", 100, "1|#63"},
    {"wave", 30, "32|64"},
    {"stream", 100, PASSING_STREAMS},
    {"wait", 55, "no"},
    {0},
};

const struct menu_item search_menu[] = {
    {ACTION_LAUNCH, {90, 90}, .offers = any_size_offers},
    {ACTION_LAUNCH, {30, 20}, .offers = named_kernel_offers},
    {ACTION_LAUNCH, {6, 3}, .offers = recursion_offers, .is_optional = true},
    {ACTION_LAUNCH, {3, 2}, .offers = cooperative_offers, .is_optional = true},
    {ACTION_LAUNCH, {15, 10}, .offers = partial_group_offers},
    {ACTION_SYNC, {10, 6}, .offers = OFFERS({"stream", 50, STREAMS})},
    {ACTION_CREATE_STREAM,
     {4, 2},
     .offers = OFFERS({"stream", 100, PASSING_STREAMS}, {"peer", 20, "true"})},
    {ACTION_CREATE_STREAM,
     {12, 8},
     .offers =
         OFFERS({"stream", 100, PASSING_STREAMS}, {"cus", 100, "cus |/2|-1"}, {"peer", 20, "true"}),
     .is_optional = true},
    {ACTION_CREATE_STREAM,
     {6, 4},
     .offers = OFFERS({"stream", 100, PASSING_STREAMS}, {"frame", 100, "0"}),
     .is_optional = true},
    {ACTION_DESTROY_STREAM, {12, 4}, .offers = OFFERS({"stream", 100, PASSING_STREAMS})},
    {ACTION_CYCLE_QUEUE,
     {3, 3},
     .offers = OFFERS({"frame", 50, "granule|granule*#64"}),
     .is_optional = true},
    {ACTION_PREEMPT, {2, 1}, .offers = NO_OFFERS, .is_optional = true},
    {ACTION_ALLOCATE,
     {3, 1},
     .offers = OFFERS({"buffer", 100, BUFFERS}, {"bytes", 100, "#512 KiB|MiB"})},
    {ACTION_FILL_MEMORY,
     {8, 3},
     .offers = OFFERS({"buffer", 100, BUFFERS},
                      {"leave", 100, "use-once-limit*#8+64MiB|pool/#8+64MiB|pool/#64+64MiB"}),
     .is_optional = true},
    {ACTION_FREE, {6, 1}, .offers = OFFERS({"buffer", 100, BUFFERS})},
    {ACTION_OVERALLOCATE, {8, 10}, .offers = NO_OFFERS, .is_optional = true},
    {ACTION_COPY, {2, 0}, .offers = OFFERS({"bytes", 100, "#5000|#2000KiB"})},
    {ACTION_SET_ASYNC_LIMIT, {14, 24}, .offers = async_limit_offers, .is_optional = true},
    {ACTION_SET_STACK_LIMIT, {2, 0}, .offers = OFFERS({"bytes", 100, "4KiB|6KiB|16KiB|32KiB"})},
    {ACTION_CAPTURE, {3, 3}, .offers = OFFERS({"graph", 100, GRAPHS}), .is_optional = true},
    {ACTION_REPLAY,
     {10, 10},
     .offers = OFFERS({"graph", 100, GRAPHS}, {"stream", 50, LASTING_STREAMS})},
    {ACTION_REPEAT, {4, 0}, .offers = OFFERS({"times", 100, "2|#6|#30"})},
    {ACTION_SPAWN, {6, 0}, .offers = OFFERS({"threads", 100, "#4"})},
    {ACTION_JOIN, {3, 0}, .offers = NO_OFFERS},
    {0},
};

const struct menu_item soak_menu[] = {
    {ACTION_LAUNCH, {30}, .offers = any_size_offers},
    {ACTION_LAUNCH, {10}, .offers = named_kernel_offers},
    {ACTION_SYNC, {3}, .offers = NO_OFFERS},
    {ACTION_CYCLE_QUEUE, {1}, .offers = NO_OFFERS},
    {ACTION_COPY, {1}, .offers = OFFERS({"bytes", 100, "#5000|#2000KiB"})},
    {ACTION_REPEAT, {2}, .offers = OFFERS({"times", 100, "#6"})},
    {ACTION_SPAWN, {1}, .offers = OFFERS({"threads", 100, "#4"})},
    {0},
};

const struct menu_item loop_item = {ACTION_REPEAT, {0}, .offers = OFFERS({"times", 100, "#9 0|5"})};
const struct menu_item threads_item = {
    ACTION_SPAWN, {0}, .offers = OFFERS({"threads", 100, "1|#3"})};
const struct menu_item join_item = {ACTION_JOIN, {0}, .offers = NO_OFFERS};

static const struct menu_item racer_menu[] = {
    {ACTION_SET_ASYNC_LIMIT, {3}, .offers = async_limit_offers},
    {ACTION_OVERALLOCATE, {1}, .offers = NO_OFFERS},
    {ACTION_LAUNCH, {1}, .offers = any_size_offers},
    {0},
};

static const struct menu_item rival_menu[] = {
    {ACTION_CREATE_STREAM,
     {4},
     .offers = OFFERS({"stream", 100, PASSING_STREAMS}, {"cus", 100, "cus"})},
    {ACTION_CREATE_STREAM,
     {2},
     .offers = OFFERS({"stream", 100, PASSING_STREAMS}, {"frame", 100, "0"})},
    {ACTION_DESTROY_STREAM, {2}, .offers = OFFERS({"stream", 100, PASSING_STREAMS})},
    {ACTION_CYCLE_QUEUE, {1}, .offers = NO_OFFERS},
    {ACTION_LAUNCH, {2}, .offers = any_size_offers},
    {0},
};

#define SMALL_LAUNCH                                                                               \
    {"frame", 100, "granule*#64|largest-primary/#8|largest-primary|smallest-use-once"},            \
        {"touch", 100, "edges"}

const struct race_menu race_menu = {
    .held = {ACTION_LAUNCH, .offers = OFFERS(SMALL_LAUNCH, {"stream", 100, STREAMS},
                                             {"wait", 100, "started"}, {"hold-ms", 100, "#25"})},
    .racer = {ACTION_SPAWN, .offers = NO_OFFERS, .body = racer_menu},
    .rivals = rival_menu,
    .probe = {ACTION_LAUNCH,
              .offers = OFFERS(SMALL_LAUNCH, {"stream", 100, PASSING_STREAMS "|" STREAMS})},
};

const struct menu_item closing_items[] = {
    {ACTION_FREE, {0}, .offers = OFFERS({"buffer", 100, "p"})},
    {ACTION_FREE, {0}, .offers = OFFERS({"buffer", 100, "q"})},
    {ACTION_DESTROY_STREAM, {0}, .offers = OFFERS({"stream", 100, "d"})},
    {ACTION_DESTROY_STREAM, {0}, .offers = OFFERS({"stream", 100, "e"})},
    {0},
};

const struct offer economies[] = {
    {"touch", 100, "edges"}, {"grid", 100, "1|#4|#8"}, {"block", 100, "1|33|64"},
    {"hold-ms", 100, "0"},   {"wait", 100, "no|done"}, {0},
};

#define USUAL_LIMITS {"stack", 40, "4KiB|8KiB"}, {"hardware-queues", 25, "#8"}
#define USUAL_VARIABLES                                                                            \
    {"HSA_NO_SCRATCH_RECLAIM", 5, "1"}, {"HSA_NO_SCRATCH_THREAD_LIMITER", 5, "1"},                 \
        {"HSA_ENABLE_SCRATCH_ALT", 10, "0|1"}, {"HSA_ENABLE_SDMA", 5, "0"},                        \
        {"ROC_AQL_QUEUE_SIZE", 15, "64|128"}

const struct settings_menu stream_settings = {
    .limits = OFFERS({"use-once", 40, "#64MiB|#512MiB|pool/16|pool/8"}, USUAL_LIMITS),
    .env = OFFERS(USUAL_VARIABLES),
    .sim = NO_OFFERS,
};

/* With these a process may not get far. */
const struct settings_menu short_settings = {
    .limits =
        OFFERS({"use-once", 60, "0|#64MiB|#512MiB|#999999999|pool/16|pool/8|pool/2"}, USUAL_LIMITS),
    .env = OFFERS({"HSA_ENABLE_SCRATCH_ASYNC_RECLAIM", 5, "0"},
                  {"HSA_SCRATCH_MEM", 15, "1|4|16|32|64"}, {"HSA_MAX_QUEUES", 10, "32|64"},
                  USUAL_VARIABLES),
    .sim = OFFERS({"inject", 5, "lag-read-index"}),
};

static unsigned weight_of(const struct menu_item *menu, size_t row, enum pace pace,
                          uint64_t left_out)
{
    return left_out >> row & 1 ? 0 : menu[row].weights[pace];
}

const struct menu_item *menu_draw_item(const struct menu_item *menu, enum pace pace,
                                       uint64_t left_out, uint64_t *random)
{
    uint64_t total = 0;
    for (size_t row = 0; menu[row].offers; row++)
        total += weight_of(menu, row, pace, left_out);
    size_t row = 0;
    for (uint64_t draw = random_below(random, total); draw >= weight_of(menu, row, pace, left_out);
         row++)
        draw -= weight_of(menu, row, pace, left_out);
    return &menu[row];
}

static void write_alternative(const char *text, uint64_t *random, FILE *stream)
{
    while (*text && *text != '|') {
        if (*text == '#') {
            char *rest = NULL;
            fprintf(stream, "%" PRIu64, 1 + random_below(random, strtoull(text + 1, &rest, 10)));
            text = rest;
        } else {
            fputc(*text++, stream);
        }
    }
}

static void write_part(const char *part, uint64_t *random, FILE *stream)
{
    uint64_t count = 1;
    for (const char *letter = part; *letter; letter++)
        count += *letter == '|';
    for (uint64_t to_skip = random_below(random, count); to_skip > 0; to_skip--)
        part += strcspn(part, "|") + 1;
    write_alternative(part, random, stream);
}

void menu_draw_argument(const struct offer *offer, uint64_t *random, struct arguments *arguments)
{
    if (random_below(random, 100) >= offer->percent)
        return;
    char *value = NULL;
    size_t size = 0;
    FILE *stream = memory_require(open_memstream(&value, &size));
    char *parts = text_copy(offer->values);
    for (char *rest = parts; rest;)
        write_part(strsep(&rest, " "), random, stream);
    fclose(stream);
    arguments_set(arguments, offer->key, "%s", value);
    free(parts);
    free(value);
}

void menu_draw_arguments(const struct offer *offers, uint64_t *random, struct arguments *arguments)
{
    for (const struct offer *offer = offers; offer->key; offer++)
        menu_draw_argument(offer, random, arguments);
}

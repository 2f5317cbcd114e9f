/* SPDX-License-Identifier: MIT */
#include "driver/reproducer/source.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/memory.h"
#include "driver/gpu/kernel.h"
#include "driver/reproducer/launch.h"

#define PART_MARK "//: "

enum {
    INDENT = 4,
    /* A program cannot see the runtime begin something, so it allows this long for it. */
    MILESTONE_MS = 500,
};

static const char support[] = {
#include "reproducer_support.inc"
};

struct writer {
    const struct source_query *query;
    struct source *source;
    struct error *error;
    FILE *stream;
    struct words parts;  /* of support.hip */
    struct words frames; /* "{with_frame<N>, N}" */
    uint64_t wave;       /* of the launches so far */
};

/* Where a step stands. */
struct place {
    int indent;
    bool is_repeated, is_in_thread, is_captured;
};

static bool write_steps(struct writer *writer, const struct plan_step *steps, size_t count,
                        struct place place);

static void use(struct writer *writer, const char *part)
{
    if (!words_contain(&writer->parts, part))
        words_add(&writer->parts, part);
}

struct literal {
    char text[4 * PLAN_NAME_BYTES + sizeof "\"\""];
};

static void write_literal(FILE *stream, const char *text)
{
    fputc('"', stream);
    for (const unsigned char *next = (const unsigned char *)text; *next; next++)
        fprintf(stream, isalnum(*next) || strchr(" ()+,-.:=_", *next) ? "%c" : "\\%03o", *next);
    fputc('"', stream);
}

static struct literal literal_of(const char *name)
{
    struct literal literal = {""};
    FILE *stream = memory_require(fmemopen(literal.text, sizeof literal.text, "w"));
    write_literal(stream, name);
    fclose(stream);
    return literal;
}

static struct literal stream_of(const struct plan_step *step, struct place place)
{
    if (place.is_captured)
        return literal_of("(capture)");
    return literal_of(*step->stream ? step->stream : PLAN_DEFAULT_STREAM);
}

static void line(struct writer *writer, struct place place, const char *format, ...) PRINTF_LIKE(3);
static void line(struct writer *writer, struct place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(writer->stream, "%*s", place.indent, "");
    vfprintf(writer->stream, format, arguments);
    fputc('\n', writer->stream);
    va_end(arguments);
}

static bool refuse(const struct writer *writer, const struct plan_step *step, const char *why)
{
    return error_set(writer->error, "step %" PRIu64 " (%s) %s", step->number,
                     action_name(step->action), why);
}

static bool write_body(struct writer *writer, const struct plan_step *step, struct place place,
                       const char *end)
{
    struct place inner = place;
    inner.indent += INDENT;
    inner.is_repeated |= step->action != ACTION_LAUNCH && step->action != ACTION_MEASURE;
    inner.is_in_thread |= step->action == ACTION_SPAWN;
    inner.is_captured |= step->action == ACTION_CAPTURE;
    const bool written = write_steps(writer, step->steps, step->step_count, inner);
    line(writer, place, "%s", end);
    return written;
}

static void add_axes(struct words *members, const char *name, const uint64_t axes[PLAN_AXES])
{
    if (axes[1] == 1 && axes[2] == 1)
        words_add_format(members, ".%s = %" PRIu64, name, axes[0]);
    else
        words_add_format(members, ".%s = {%" PRIu64 ", %" PRIu64 ", %" PRIu64 "}", name, axes[0],
                         axes[1], axes[2]);
}

static void add_kernel(struct writer *writer, const struct plan_step *step, struct words *members)
{
    if (strcmp(step->launch.kernel, kernel_table[KERNEL_RECURSION].name) == 0) {
        use(writer, "recursion");
        words_add(members, ".kernel = recursive");
        return;
    }
    const uint64_t frame = launch_frame(writer->query, step);
    words_add_format(members, ".kernel = with_frame<%" PRIu64 ">", frame);
    char *entry = text_format("{with_frame<%" PRIu64 ">, %" PRIu64 "}", frame, frame);
    if (!words_contain(&writer->frames, entry))
        words_add(&writer->frames, entry);
    free(entry);
}

/* In the order of struct Launch. The caller frees it. */
static char *launch_call(struct writer *writer, const struct plan_step *step, struct place place)
{
    const struct plan_launch *launch = &step->launch;
    struct words members = {0};
    words_add_format(&members, ".step = %" PRIu64, step->number);
    add_kernel(writer, step, &members);
    add_axes(&members, "grid", launch->grid);
    add_axes(&members, "block", launch->block);
    if (strcmp(stream_of(step, place).text, literal_of(PLAN_DEFAULT_STREAM).text) != 0)
        words_add_format(&members, ".stream = %s", stream_of(step, place).text);
    if (launch->touch == LAUNCH_TOUCH_EDGES)
        words_add_format(&members, ".edge = %d", KERNEL_EDGE_WORDS);
    if (strcmp(launch->kernel, kernel_table[KERNEL_RECURSION].name) == 0)
        words_add_format(&members, ".depth = %" PRIu64, launch->depth);
    if (step->step_count)
        words_add(&members, ".held = true");
    else if (launch->hold_ms)
        words_add_format(&members, ".hold_ms = %" PRIu64, launch->hold_ms);
    if (launch->cooperative)
        words_add(&members, ".cooperative = true");
    writer->source->checks_queue |=
        launch_add_checks(writer->query, step, place.is_repeated, &members);
    char *list = words_join(&members, ", ");
    char *call = text_format("launch({%s})", list);
    free(list);
    words_free(&members);
    return call;
}

static bool write_launch(struct writer *writer, const struct plan_step *step, struct place place)
{
    const struct plan_launch *launch = &step->launch;
    const char *obstacle = launch_obstacle(writer->query, step, writer->wave);
    if (obstacle)
        return refuse(writer, step, obstacle);
    writer->wave = launch->wave;

    char *call = launch_call(writer, step, place);
    bool written = true;
    if (step->step_count) {
        /* The steps may themselves await a milestone before they get to this one. */
        const uint64_t wait_ms = launch->hold_from == PLAN_UNSET ? 0 : 4 * MILESTONE_MS;
        use(writer, "held");
        line(writer, place, "while_held(%s, %" PRIu64 ", [&] {", call,
             launch->hold_ms ? launch->hold_ms + wait_ms : 0);
        written = write_body(writer, step, place, "});");
    } else {
        line(writer, place, launch->wait == LAUNCH_WAIT_STARTED ? "await_start(%s);" : "%s;", call);
    }
    free(call);
    if (!place.is_captured && (step->step_count || launch->wait == LAUNCH_WAIT_DONE))
        line(writer, place, "synchronize(stream(%s));", stream_of(step, place).text);
    return written;
}

static bool write_repeat(struct writer *writer, const struct plan_step *step, struct place place)
{
    if (step->seconds == PLAN_UNSET)
        line(writer, place, "for (long i = 0; i < %" PRIu64 "; i++) {", step->times);
    else
        line(writer, place,
             "for (long i = 0, start = time(nullptr); i < %" PRIu64
             " && time(nullptr) - start < %" PRIu64 "; i++) {",
             step->times, step->seconds);
    return write_body(writer, step, place, "}");
}

static bool write_block(struct writer *writer, const struct plan_step *step, struct place place)
{
    if (step->action == ACTION_MEASURE) {
        line(writer, place, "synchronize();");
        const bool written = write_steps(writer, step->steps, step->step_count, place);
        line(writer, place, "synchronize();");
        return written;
    }
    if (step->action == ACTION_CAPTURE) {
        use(writer, "graph");
        line(writer, place, "capture(%s, [] {", literal_of(step->graph).text);
    } else {
        use(writer, "destroy");
        use(writer, "threads");
        line(writer, place, "spawn(%" PRIu64 ", [](Meeting &others) {", step->threads);
    }
    return write_body(writer, step, place, "});");
}

static bool write_create_stream(struct writer *writer, const struct plan_step *step,
                                struct place place)
{
    if (step->peer)
        return refuse(writer, step, "is on a second GPU");
    if (step->bytes != PLAN_UNSET)
        return refuse(writer, step, "is a bare HSA queue, on which HIP cannot launch");
    /* On chips with wave32, a bit of HIP's mask is a work-group processor, which has two CUs. */
    const uint64_t bits = writer->query->geometry->wave == 32 ? (step->cus + 1) / 2 : step->cus;
    use(writer, "create");
    line(writer, place, "create_stream(%s, %" PRIu64 ", %s);", stream_of(step, place).text, bits,
         step->may_fail ? "true" : "false");
    return true;
}

static void write_await(struct writer *writer, const struct plan_step *step, struct place place)
{
    if (step->milestone != MILESTONE_OTHERS)
        line(writer, place, "usleep(%d * 1000); // time for the runtime to begin its %s",
             MILESTONE_MS, milestone_name(step->milestone));
    else if (place.is_in_thread)
        line(writer, place, "others.wait();");
}

static bool write_step(struct writer *writer, const struct plan_step *step, struct place place)
{
    const struct literal stream = stream_of(step, place);
    const struct literal buffer = literal_of(step->buffer);
    switch (step->action) {
    case ACTION_LAUNCH:
        return write_launch(writer, step, place);
    case ACTION_REPEAT:
        return write_repeat(writer, step, place);
    case ACTION_MEASURE:
    case ACTION_CAPTURE:
    case ACTION_SPAWN:
        return write_block(writer, step, place);
    case ACTION_CREATE_STREAM:
        return write_create_stream(writer, step, place);
    case ACTION_AWAIT:
        write_await(writer, step, place);
        return true;
    case ACTION_SYNC:
        line(writer, place, *step->stream ? "synchronize(stream(%s));" : "synchronize();",
             stream.text);
        return true;
    case ACTION_DESTROY_STREAM:
        use(writer, "destroy");
        line(writer, place, "destroy_stream(%s);", stream.text);
        return true;
    case ACTION_CYCLE_QUEUE:
        use(writer, "hsa");
        use(writer, "cycle-queue");
        line(writer, place, "cycle_queue(%" PRIu64 ");", step->bytes);
        return true;
    case ACTION_ALLOCATE:
    case ACTION_FILL_MEMORY:
        use(writer, "memory");
        line(writer, place, "%s(%s, %" PRIu64 ");",
             step->action == ACTION_ALLOCATE ? "allocate" : "fill_memory", buffer.text,
             step->bytes);
        return true;
    case ACTION_FREE:
        line(writer, place, "free_buffer(%s);", buffer.text);
        return true;
    case ACTION_OVERALLOCATE:
        use(writer, "hsa");
        use(writer, "overallocate");
        line(writer, place, "overallocate();");
        return true;
    case ACTION_COPY:
        use(writer, "copy");
        line(writer, place, "copy(%s, %" PRIu64 ");", stream.text, step->bytes);
        return true;
    case ACTION_SET_ASYNC_LIMIT:
        if (step->may_fail)
            return refuse(writer, step, "may be rejected, which only the policy can judge");
        use(writer, "hsa");
        line(writer, place,
             "CHECK(hsa(\"hsa_amd_agent_set_async_scratch_limit\", gpu(), size_t(%" PRIu64 ")));",
             step->bytes);
        return true;
    case ACTION_SET_STACK_LIMIT:
        line(writer, place, "CHECK(hipDeviceSetLimit(hipLimitStackSize, %" PRIu64 "));",
             step->bytes);
        return true;
    case ACTION_REPLAY:
        line(writer, place, "replay(%s, stream(%s));", literal_of(step->graph).text, stream.text);
        return true;
    case ACTION_JOIN:
        if (words_contain(&writer->parts, "threads"))
            line(writer, place, "join();");
        return true;
    default:
        return refuse(writer, step, "has no form in a program");
    }
}

static bool write_steps(struct writer *writer, const struct plan_step *steps, size_t count,
                        struct place place)
{
    for (size_t i = 0; i < count; i++)
        if (!write_step(writer, &steps[i], place))
            return false;
    return true;
}

static void write_support(const struct words *parts, FILE *stream)
{
    for (const char *part = strstr(support, "\n" PART_MARK), *next; part; part = next) {
        const char *name = part + strlen("\n" PART_MARK);
        const char *text = strchr(name, '\n') + 1;
        char *wanted = text_format("%.*s", (int)(text - 1 - name), name);
        next = strstr(text, "\n" PART_MARK);
        if (words_contain(parts, wanted))
            fwrite(text, 1, next ? (size_t)(next + 1 - text) : strlen(text), stream);
        free(wanted);
    }
}

static void write_variable(FILE *stream, const char *assignment)
{
    char *name = text_format("%.*s", (int)strcspn(assignment, "="), assignment);
    fputs("    setenv(", stream);
    write_literal(stream, name);
    fputs(", ", stream);
    write_literal(stream, assignment + strlen(name) + (assignment[strlen(name)] != '\0'));
    fputs(", 1);\n", stream);
    free(name);
}

/* The run's settings have those that it inherited too. The heap's come too late for glibc here. */
static void write_variables(const struct source_query *query, FILE *stream)
{
    struct words assignments = {0};
    words_add_all(&assignments, &query->result->settings);
    for (size_t i = 0; i < query->plan->variable_count; i++) {
        const struct plan_variable *variable = &query->plan->variables[i];
        char *assignment = text_format("%s=%s", variable->name, variable->value);
        if (!words_contain(&assignments, assignment) && !strstr(variable->name, "MALLOC_") &&
            !strstr(variable->name, "GLIBC_"))
            words_add(&assignments, assignment);
        free(assignment);
    }
    for (size_t i = 0; i < assignments.count; i++)
        write_variable(stream, assignments.items[i]);
    words_free(&assignments);
}

static void write_program(const struct writer *writer, const char *steps, FILE *stream)
{
    char *frames = words_join(&writer->frames, ", ");
    write_support(&writer->parts, stream);
    fputs("\nint main() {\n", stream);
    write_variables(writer->query, stream);
    fprintf(stream, "    begin(%.0f, {%s});\n%s%s    synchronize();\n    puts(\"No fault.\");\n}\n",
            ceil(writer->query->timeout_seconds), frames, steps,
            words_contain(&writer->parts, "threads") ? "    join();\n" : "");
    free(frames);
}

bool source_make(struct source *source, const struct source_query *query, struct error *error)
{
    *source = (struct source){0};
    if (query->plan->address_bytes)
        return error_set(error, "it limits its `addresses`, which takes the worker");
    if (query->plan->processes > 1)
        return error_set(error, "it has `processes`, and a program is one");

    char *steps = NULL;
    size_t length = 0;
    struct writer writer = {.query = query, .source = source, .error = error};
    writer.stream = memory_require(open_memstream(&steps, &length));
    use(&writer, "always");
    if (query->poison_heap)
        use(&writer, "poison");
    if (fault_is_wrong_data(query->fault))
        use(&writer, "caches");
    const bool written = write_steps(&writer, query->plan->steps, query->plan->step_count,
                                     (struct place){.indent = INDENT});
    fclose(writer.stream);
    source->is_wave64 = writer.wave > query->geometry->wave;

    FILE *stream = memory_require(open_memstream(&source->body, &length));
    write_program(&writer, memory_require(steps), stream);
    fclose(stream);
    free(steps);
    words_free(&writer.parts);
    words_free(&writer.frames);
    return written;
}

/* SPDX-License-Identifier: MIT */
#include "tests/driver/judge/support_script.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/size.h"
#include "driver/base/memory.h"
#include "driver/timeline/timeline.h"
#include "tests/unit.h"

enum {
    QUEUES = 5,
    MAX_LAUNCHES = 64,
    NS_PER_FACT = 1000,
};

static struct {
    FILE *stream;
    char *text;
    size_t length;
    uint64_t ns;
    bool has_tap;
    struct script_launch launches[MAX_LAUNCHES];
    unsigned launch_count;
    const struct observation *observation;
} script;

static struct verdict latest_verdict;
static bool symptom_seen[SYMPTOM_COUNT];

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

void script_fact(const char *kind, const char *keys, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, keys);
    vsnprintf(line, sizeof line, keys, arguments);
    va_end(arguments);
    for (char *quote = line; (quote = strchr(quote, '\''));)
        *quote = '"';
    fprintf(script.stream, "{\"fact\":\"%s\",\"pid\":1,\"tid\":1,\"ns\":%" PRIu64 ",%s}\n", kind,
            script.ns += NS_PER_FACT, line);
}

void script_begin(struct script_setup setup)
{
    if (script.stream)
        fclose(script.stream);
    free(script.text);
    memset(&script, 0, sizeof script);
    script.stream = open_memstream(&script.text, &script.length);
    script.has_tap = !setup.without_tap;
    script_fact("header", "%s'format':1,'origin':'run','case':'area/example','agent':0",
                or_empty(setup.header));
    if (setup.without_tap)
        return;

    const char *version = setup.version ? setup.version : ROCM_6_3;
    script_fact("runtime", "%s'library':'hsa','version':'%s','has_events':%s",
                or_empty(setup.runtime), version, strcmp(version, ROCM_6_0) ? "true" : "false");
    script_fact("agent", "%s,'agent':0,'slots_per_cu':32,'wave':64,'vram_bytes':%" PRIu64,
                setup.gpu ? setup.gpu : MI210, 64 * GIB);
    for (unsigned queue = 1; queue <= QUEUES; queue++)
        script_fact("queue-created", "'queue':%u,'agent':0,'address':%u", queue, queue);
}

unsigned script_submit(struct script_launch launch)
{
    unsigned id = script.launch_count++;
    assert_true(id < MAX_LAUNCHES);
    launch.queue += launch.queue == 0;
    launch.groups += launch.groups == 0;
    script.launches[id] = launch;
    script_fact("launch",
                "%s'launch':%u,'tag':%u,'step':%u,'frame':%u,'grid':[%u,1,1],'block':[64,1,1]",
                or_empty(launch.keys), id, id, id + 1, launch.frame, launch.groups);
    if (script.has_tap)
        script_fact("packet",
                    "'queue':%u,'index':%u,'tag':%u,'frame':%u,'grid':[%u,1,1],'block':[64,1,1]",
                    launch.queue, id, id, launch.packet_frame ? launch.packet_frame : launch.frame,
                    launch.groups * 64);
    return id;
}

void script_result(unsigned launch)
{
    script_fact("result", "'launch':%u,'lanes':%u", launch, script.launches[launch].groups * 64);
}

void script_complete(unsigned launch)
{
    script_result(launch);
    script_fact("settled", "'settled':true,'launches':[%u]", launch);
}

void script_alloc_start(unsigned launch)
{
    script_fact("event", "'queue':%u,'operation':'alloc','edge':'start','index':%u",
                script.launches[launch].queue, launch);
}

void script_alloc_end(unsigned launch, bool use_once, uint64_t bytes, unsigned slots)
{
    script_fact("event",
                "'queue':%u,'operation':'alloc','edge':'end','index':%u,'use_once':%s,"
                "'bytes':%" PRIu64 ",'slots':%u",
                script.launches[launch].queue, launch, use_once ? "true" : "false", bytes, slots);
}

void script_alloc(unsigned launch, bool use_once, uint64_t bytes, unsigned slots)
{
    script_alloc_start(launch);
    script_alloc_end(launch, use_once, bytes, slots);
}

void script_event(unsigned queue, const char *operation, const char *edge, bool use_once)
{
    script_fact("event", "'queue':%u,'operation':'%s','edge':'%s','use_once':%s", queue, operation,
                edge, use_once ? "true" : "false");
}

void script_free(unsigned queue, bool use_once)
{
    script_event(queue, "free", "start", use_once);
    script_event(queue, "free", "end", use_once);
}

void script_refuse(unsigned launch)
{
    script_alloc(launch, true, USE_ONCE_BYTES, SLOTS);
    script_fact("queue-error", "'queue':%u,'status':%d", script.launches[launch].queue,
                QUEUE_STATUS_OUT_OF_RESOURCES);
}

void script_grant(struct script_launch shape, bool use_once, uint64_t bytes, unsigned slots)
{
    unsigned launch = script_submit(shape);
    script_alloc(launch, use_once, bytes, slots);
    if (use_once)
        script_free(script.launches[launch].queue, true);
    script_complete(launch);
}

void script_primary(unsigned queue, unsigned frame, uint64_t bytes)
{
    script_grant((struct script_launch){queue, frame, .groups = 8}, false, bytes, SLOTS);
}

void script_use_once(unsigned queue)
{
    script_grant((struct script_launch){queue, USE_ONCE_FRAME, .groups = 1}, true, USE_ONCE_BYTES,
                 SLOTS);
}

void script_finish(void)
{
    script_fact("finished", "'seq':0");
    script_fact("end", "'exit_code':0");
}

void script_die(int signal, const char *log_tail)
{
    script_fact("end", "'signal':%d,'log_tail':'%s'", signal, log_tail);
}

static char folder[] = "/tmp/scratchcheck-expected-XXXXXX";
static char *extra_file;

static void remove_extra_file(void)
{
    if (extra_file)
        unlink(extra_file);
    free(extra_file);
    extra_file = NULL;
}

static void remove_folder(void)
{
    remove_extra_file();
    char *link = text_format("%s/policy", folder);
    unlink(link);
    free(link);
    rmdir(folder);
}

const char *expected_folder_with(const char *name, const char *contents)
{
    static bool made;
    if (!made) {
        assert_non_null(mkdtemp(folder));
        char *link = text_format("%s/policy", folder);
        assert_int_equal(symlink(SOURCE_ROOT "/expected/policy", link), 0);
        free(link);
        made = atexit(remove_folder) == 0;
    }
    remove_extra_file();
    if (contents) {
        extra_file = text_format("%s/%s", folder, name);
        FILE *file = memory_require(fopen(extra_file, "w"));
        fputs(contents, file);
        fclose(file);
    }
    return folder;
}

struct timeline *script_timeline(void)
{
    struct error error;
    fflush(script.stream);
    FILE *record = fmemopen(script.text, script.length, "r");
    struct timeline *timeline = timeline_read_stream(record, "script", &error);
    fclose(record);
    if (!timeline)
        fail_msg("%s", error.message);
    return timeline;
}

void script_observe(const struct observation *observation)
{
    script.observation = observation;
}

const struct verdict *script_judge_with(struct judge_options options)
{
    struct error error;
    if (!options.expected_folder)
        options.expected_folder = expected_folder_with(NULL, NULL);
    struct judge *judge = judge_load(&options, &error);
    if (!judge)
        fail_msg("%s", error.message);

    struct timeline *timeline = script_timeline();
    verdict_free(&latest_verdict);
    judge_timeline_with(judge, timeline, script.observation, script.observation != NULL,
                        &latest_verdict);
    timeline_free(timeline);
    judge_free(judge);
    return &latest_verdict;
}

const struct verdict *script_judge(void)
{
    return script_judge_with((struct judge_options){0});
}

const char *script_stress_status(void)
{
    const struct judge_options options = {SOURCE_ROOT "/expected",
                                          .known_failures = KNOWN_FAILURES_BY_SYMPTOM};
    return status_name(script_judge_with(options)->status);
}

void assert_passes(const struct verdict *verdict)
{
    if (verdict->finding_count)
        fail_msg("%s: %s", verdict->findings[0].symptom, verdict->findings[0].message);
    assert_string_equal(status_name(verdict->status), "pass");
}

const struct finding *assert_finds(const struct verdict *verdict, enum symptom symptom)
{
    if (verdict->finding_count == 0)
        fail_msg("expected %s, and nothing was found", symptom_name(symptom));
    for (size_t i = 0; i < verdict->finding_count; i++) {
        const struct finding *finding = &verdict->findings[i];
        if (strcmp(finding->symptom, symptom_name(symptom)) != 0)
            fail_msg("expected only %s, and found %s: %s", symptom_name(symptom), finding->symptom,
                     finding->message);
        assert_int_equal(finding->layer, symptom_layer(symptom));
    }
    enum run_status status = symptom_layer(symptom) == LAYER_SETUP ? STATUS_BROKEN : STATUS_FAIL;
    assert_int_equal(verdict->status, symptom == SYMPTOM_UNEXPECTED_PASS ? STATUS_XPASS : status);
    symptom_seen[symptom] = true;
    return verdict->findings;
}

void assert_note(const struct verdict *verdict, const char *part)
{
    for (size_t i = 0; i < verdict->note_count; i++) {
        if (strstr(verdict->notes[i], part))
            return;
    }
    fail_msg("no note says \"%s\"", part);
}

static enum pool_checks checks_of(enum symptom symptom)
{
    switch (symptom) {
    case SYMPTOM_WRONG_WAVE_COUNT:
    case SYMPTOM_RESTARTED_EARLY:
        return CHECKS_OF_REGISTERS;
    case SYMPTOM_RECLAIM_WITHOUT_SUSPEND:
    case SYMPTOM_WRONG_CUTOFF:
    case SYMPTOM_LOCK_NOT_HELD:
        return CHECKS_OF_RECLAIMS;
    default:
        return CHECKS_OF_BLOCKS;
    }
}

void assert_every_pool_symptom_seen(enum pool_checks checks)
{
    for (enum symptom symptom = SYMPTOM_FIRST_OF_POOL; symptom < SYMPTOM_FIRST_FOREIGN; symptom++) {
        if (checks_of(symptom) == checks && !symptom_seen[symptom])
            fail_msg("no test has shown %s", symptom_name(symptom));
    }
}

void assert_every_symptom_seen(enum layer layer)
{
    for (enum symptom symptom = 0; symptom < SYMPTOM_FIRST_OF_POOL; symptom++) {
        if (symptom_layer(symptom) == layer && !symptom_seen[symptom])
            fail_msg("no test has shown %s", symptom_name(symptom));
    }
}

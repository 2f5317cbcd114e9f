/* SPDX-License-Identifier: MIT */
#include "driver/run/target.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "common/size.h"
#include "driver/base/layout.h"
#include "driver/base/memory.h"
#include "driver/gpu/code_object.h"
#include "driver/report/results.h"

/* CTest hands a test its GPU as "id:N,slots:M". */
#define CTEST_GPU_VARIABLE "CTEST_RESOURCE_GROUP_0_GPUS"
#define CTEST_ID_PREFIX "id:"
#define UNUSABLE_GPU_NAME "unknown"

enum {
    MAX_AGENTS = 64 /* a choice of agents is a mask */
};
#define EVERY_AGENT UINT64_MAX

static bool parse_agents(const char *text, const char *source, uint64_t *agents,
                         struct error *error)
{
    struct words numbers = {0};
    words_split(&numbers, text, ',');
    bool parsed = numbers.count > 0;
    *agents = 0;
    for (size_t i = 0; parsed && i < numbers.count; i++) {
        uint64_t agent = 0;
        parsed = !count_parse(numbers.items[i], &agent) && agent < MAX_AGENTS;
        *agents |= parsed ? UINT64_C(1) << agent : 0;
    }
    words_free(&numbers);
    return parsed ||
           error_set(error, "%s: '%s' is not a list of agent numbers, such as 0,2", source, text);
}

bool targets_choose(struct target_list *targets, const struct run_settings *settings,
                    struct error *error)
{
    uint64_t *agents = &targets->chosen_agents;
    *agents = EVERY_AGENT;
    targets->suite_has_all = settings->suite_has_all;
    if (settings->agents)
        return parse_agents(settings->agents, "--agent", agents, error);
    const char *resource = getenv(CTEST_GPU_VARIABLE);
    const char *id = resource ? strstr(resource, CTEST_ID_PREFIX) : NULL;
    if (!id)
        return true;
    id += strlen(CTEST_ID_PREFIX);
    char *number = text_format("%.*s", (int)strcspn(id, ",;"), id);
    const bool parsed = parse_agents(number, CTEST_GPU_VARIABLE, agents, error);
    free(number);
    return parsed;
}

/* A machine's name joins one name per GPU with "+", unless it is a topology folder's. */
static char *simulated_gpu_name(const struct machine *machine, size_t gpu)
{
    struct words parts = {0};
    words_split(&parts, machine->name, '+');
    const char *part = parts.count == machine->gpu_count ? parts.items[gpu] : machine->name;
    char *name = text_format("%s%s", machine->gpus[gpu].name, strchrnul(part, ':'));
    words_free(&parts);
    return name;
}

static struct target *add_simulated(struct target_list *targets, const struct machine *machine,
                                    size_t gpu)
{
    struct target *target = ARRAY_APPEND(targets->items, targets->count);
    target->name = simulated_gpu_name(machine, gpu);
    target->card = text_copy(machine->gpus[gpu].name);
    target->machine = text_copy(machine->spec);
    target->machine_name = text_copy(machine->name);
    target->is_optional = machine->is_from_all || targets->suite_has_all;
    return target;
}

static struct target *add_real(struct target_list *targets, const struct timeline_agent *agent)
{
    struct target *target = ARRAY_APPEND(targets->items, targets->count);
    target->name = text_copy(agent->target);
    target->card = text_copy(agent->target);
    return target;
}

bool target_variables_hide_gpus(void)
{
    return getenv("HIP_VISIBLE_DEVICES") || getenv("CUDA_VISIBLE_DEVICES") ||
           getenv("GPU_DEVICE_ORDINAL");
}

void target_examine_kernels(struct target *target, const struct compiler *compiler)
{
    if (target->problem)
        return;
    const struct timeline_agent *agent = target->probed_agent;
    struct error error;
    struct code_object code;
    target->is_optional = false;
    if (compiler->path) {
        if (!compiler_provide(compiler, agent->isa, &error) ||
            !code_object_pick(&code, compiler->folder, agent->isa, 0, &error)) {
            target->problem = text_copy(error.message);
            return;
        }
        target->compiler =
            text_format("%s, as %s", code.compiler ? code.compiler : "unsigned", compiler->path);
    } else {
        target->lacks_kernels = *agent->problem != '\0';
        target->problem = text_copy_unless_empty(agent->problem);
        /* CUDA's kernels are in another format. */
        if (target->lacks_kernels || !code_object_read(&code, agent->code_object, &error))
            return;
        target->compiler = text_copy(code.compiler);
    }
    target->kernels_checksum = (uint32_t)crc32_z(0, code.image, code.image_bytes);
    code_object_free(&code);
}

/* When one of several GPUs goes, the next takes its number. */
bool target_has_vanished(const struct target *target, const struct timeline *record, bool skipped)
{
    const struct timeline_agent *probed = &target->probe->agents[target->agent];
    bool has_looked = skipped;
    for (size_t i = 0; i < record->process_count; i++)
        has_looked |= record->processes[i].hip.loaded || record->processes[i].cuda.loaded;
    bool is_there = false;
    for (size_t i = 0; i < record->agent_count; i++) {
        const struct timeline_agent *agent = &record->agents[i];
        is_there |= agent->ordinal == target->agent && agent->hip_device != TIMELINE_NONE &&
                    (target->machine || (agent->location == probed->location &&
                                         strcmp(agent->uuid, probed->uuid) == 0));
    }
    return has_looked &&
           (!is_there || (skipped && record->agent_count < target->probe->agent_count));
}

struct case_target target_resolution(const struct timeline *probe,
                                     const struct timeline_agent *agent, const struct judge *judge)
{
    const struct timeline_process *process = &probe->processes[agent->process];
    struct case_target target = {
        .geometry = &agent->geometry,
        .policy = judge_policy(judge, process),
        .simulated = probe->header.simulated,
        .is_cuda = process->cuda.loaded,
        .has_large_bar = agent->has_large_bar,
        .has_assertions = process->has_assertions,
        .has_events = process->has_events,
    };
    for (size_t i = 0; i < probe->agent_count; i++)
        target.gpu_count += probe->agents[i].hip_device != TIMELINE_NONE;
    return target;
}

static void describe_agent(const struct timeline *probe, const struct timeline_agent *agent,
                           const struct judge *judge, struct target *target)
{
    target->agent = agent->ordinal;
    target->label = probe->agent_count > 1 ? text_format("%s#%u", target->name, target->agent)
                                           : text_copy(target->name);
    if (agent->hip_device == TIMELINE_NONE)
        target->problem = text_format("this runtime's HIP does not know %s", agent->target);
    target->probe = probe;
    target->probed_agent = agent;
    target->runtime_version = probe->processes[agent->process].hsa.version;
    target->geometry = agent->geometry;
    target->resolution = target_resolution(probe, agent, judge);
}

static bool is_probed(const struct machine *machine, size_t gpu, const struct timeline *probe)
{
    for (size_t i = 0; i < probe->agent_count; i++)
        if (probe->agents[i].node == machine->cpu_count + gpu)
            return true;
    return false;
}

/* The runtime passes over a chip that it does not know, as it does one that the user has hidden. */
static void add_unknown_gpus(struct target_list *targets, const struct machine *machine,
                             const struct timeline *probe)
{
    if (getenv("ROCR_VISIBLE_DEVICES"))
        return;
    for (size_t gpu = 0; gpu < machine->gpu_count; gpu++) {
        if (is_probed(machine, gpu, probe))
            continue;
        struct target *target = add_simulated(targets, machine, gpu);
        target->label = text_copy(target->name);
        target->probe = probe;
        target->problem =
            text_format("this runtime does not know %s", profile_target(&machine->gpus[gpu]).name);
    }
}

bool targets_add(struct target_list *targets, const struct machine *machine,
                 const struct timeline *probe, const struct judge *judge, enum exit_code *why,
                 struct error *error)
{
    const char *name = machine ? machine->name : "this machine";
    const bool is_choice = targets->chosen_agents != EVERY_AGENT;
    const size_t count = probe->agent_count < MAX_AGENTS ? probe->agent_count : MAX_AGENTS;
    if (is_choice && count < MAX_AGENTS && targets->chosen_agents >> count) {
        *why = EXIT_BAD_INPUT;
        return error_set(error, "an agent that was chosen is not among the %zu of %s", count, name);
    }
    for (size_t i = 0; i < count; i++) {
        const struct timeline_agent *agent = &probe->agents[i];
        if (!(targets->chosen_agents >> i & 1) ||
            (agent->hip_device == TIMELINE_NONE && target_variables_hide_gpus()))
            continue;
        if (machine && agent->node - machine->cpu_count >= machine->gpu_count)
            return error_set(error, "%s has no GPU on node %u", name, agent->node);
        describe_agent(probe, agent, judge,
                       machine ? add_simulated(targets, machine, agent->node - machine->cpu_count)
                               : add_real(targets, agent));
    }
    if (machine && !is_choice)
        add_unknown_gpus(targets, machine, probe);
    return true;
}

void targets_add_unusable(struct target_list *targets, const struct timeline *probe,
                          const char *problem)
{
    if (targets->chosen_agents == EVERY_AGENT)
        *ARRAY_APPEND(targets->items, targets->count) = (struct target){
            .name = text_copy(UNUSABLE_GPU_NAME),
            .card = text_copy(UNUSABLE_GPU_NAME),
            .label = text_copy(UNUSABLE_GPU_NAME),
            .agent = (unsigned)probe->agent_count,
            .problem = text_copy(problem),
            .probe = probe,
        };
}

bool targets_name_suite(const char *text, struct words *names, bool *has_all, struct error *error)
{
    if (strcmp(text, SUITE_ON_HARDWARE) == 0 ||
        strncmp(text, SUITE_ON_HARDWARE ",", strlen(SUITE_ON_HARDWARE ",")) == 0) {
        words_split(names, text, ',');
        return true;
    }
    struct machine_list machines;
    if (!machine_list_parse(text, layout_path(LAYOUT_GPUS), &machines, error))
        return false;
    for (size_t i = 0; i < machines.count; i++) {
        *has_all |= machines.machines[i]->is_from_all;
        for (size_t gpu = 0; gpu < machines.machines[i]->gpu_count; gpu++) {
            char *name = simulated_gpu_name(machines.machines[i], gpu);
            words_add(names, name);
            free(name);
        }
    }
    machine_list_free(&machines);
    return true;
}

void targets_free(struct target_list *targets)
{
    for (size_t i = 0; i < targets->count; i++) {
        struct target *target = &targets->items[i];
        free(target->name);
        free(target->card);
        free(target->label);
        free(target->machine);
        free(target->machine_name);
        free(target->problem);
        free(target->compiler);
    }
    free(targets->items);
    *targets = (struct target_list){0};
}

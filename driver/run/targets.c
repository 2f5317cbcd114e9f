/* SPDX-License-Identifier: MIT */
#include "driver/run/targets.h"

#include <stdlib.h>
#include <string.h>

#include "common/size.h"
#include "driver/base/layout.h"
#include "driver/base/memory.h"
#include "driver/base/words.h"
#include "driver/report/results.h"
#include "driver/run/probe.h"

/* CTest hands a test its GPU as "id:N,slots:M". */
#define CTEST_GPU_VARIABLE "CTEST_RESOURCE_GROUP_0_GPUS"
#define CTEST_ID_PREFIX "id:"

enum {
    MAX_AGENTS = 64 /* a choice of agents is a mask */
};
#define EVERY_AGENT UINT64_MAX

struct search {
    struct run_context *context;
    struct target_list *targets;
    uint64_t chosen_agents;
};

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

static bool choose_agents(const struct run_settings *settings, uint64_t *agents,
                          struct error *error)
{
    *agents = EVERY_AGENT;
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

static struct target *add_simulated(struct search *search, const struct machine *machine,
                                    size_t gpu)
{
    struct target *target = ARRAY_APPEND(search->targets->items, search->targets->count);
    target->name = simulated_gpu_name(machine, gpu);
    target->card = text_copy(machine->gpus[gpu].name);
    target->machine = text_copy(machine->spec);
    target->machine_name = text_copy(machine->name);
    return target;
}

static struct target *add_real(struct search *search, const struct timeline_agent *agent)
{
    struct target *target = ARRAY_APPEND(search->targets->items, search->targets->count);
    target->name = text_copy(agent->target);
    target->card = text_copy(agent->target);
    return target;
}

static bool is_hidden_from_hip(const struct timeline_agent *agent)
{
    return agent->hip_device == TIMELINE_NONE &&
           (getenv("HIP_VISIBLE_DEVICES") || getenv("CUDA_VISIBLE_DEVICES") ||
            getenv("GPU_DEVICE_ORDINAL"));
}

static char *reason_to_skip(const struct timeline_agent *agent)
{
    if (agent->hip_device == TIMELINE_NONE)
        return text_format("this runtime's HIP does not know %s", agent->target);
    return *agent->problem ? text_copy(agent->problem) : NULL;
}

static void describe_agent(const struct search *search, const struct probe *probe,
                           const struct timeline_agent *agent, struct target *target)
{
    target->agent = agent->ordinal;
    target->label = probe->timeline->agent_count > 1
                        ? text_format("%s#%u", target->name, target->agent)
                        : text_copy(target->name);
    target->skip_reason = reason_to_skip(agent);
    target->probe = probe->timeline;
    target->runtime_version = probe->timeline->processes[agent->process].hsa.version;
    target->geometry = agent->geometry;
    target->resolution = probe_case_target(search->context, probe, agent);
}

static bool is_probed(const struct machine *machine, size_t gpu, const struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->agent_count; i++)
        if (timeline->agents[i].node == machine->cpu_count + gpu)
            return true;
    return false;
}

/* The runtime passes over a chip that it does not know, as it does one that the user has hidden. */
static void add_unknown_gpus(struct search *search, const struct machine *machine,
                             const struct probe *probe)
{
    if (getenv("ROCR_VISIBLE_DEVICES"))
        return;
    for (size_t gpu = 0; gpu < machine->gpu_count; gpu++) {
        if (is_probed(machine, gpu, probe->timeline))
            continue;
        struct target *target = add_simulated(search, machine, gpu);
        target->label = text_copy(target->name);
        target->probe = probe->timeline;
        target->skip_reason =
            text_format("this runtime does not know %s", profile_target(&machine->gpus[gpu]).name);
    }
}

static bool add_machine(struct search *search, const struct machine *machine, enum exit_code *why,
                        struct error *error)
{
    const char *name = machine ? machine->name : "this machine";
    const struct probe *probe =
        probe_machine(search->context, machine ? machine->spec : NULL, machine ? name : NULL);
    const struct timeline *timeline = probe->timeline;
    *why = EXIT_BROKEN;
    if (!timeline)
        return error_set(error, "cannot list the GPUs of %s: %s", name, probe->problem);

    const bool is_choice = search->chosen_agents != EVERY_AGENT;
    const size_t count = timeline->agent_count < MAX_AGENTS ? timeline->agent_count : MAX_AGENTS;
    if (is_choice && count < MAX_AGENTS && search->chosen_agents >> count) {
        *why = EXIT_BAD_INPUT;
        return error_set(error, "an agent that was chosen is not among the %zu of %s", count, name);
    }
    for (size_t i = 0; i < count; i++) {
        const struct timeline_agent *agent = &timeline->agents[i];
        if (!(search->chosen_agents >> i & 1) || is_hidden_from_hip(agent))
            continue;
        if (machine && agent->node - machine->cpu_count >= machine->gpu_count)
            return error_set(error, "%s has no GPU on node %u", name, agent->node);
        describe_agent(search, probe, agent,
                       machine ? add_simulated(search, machine, agent->node - machine->cpu_count)
                               : add_real(search, agent));
    }
    if (machine && !is_choice)
        add_unknown_gpus(search, machine, probe);
    return true;
}

bool targets_find(struct run_context *context, const struct machine_list *machines,
                  struct target_list *targets, enum exit_code *why, struct error *error)
{
    struct search search = {.context = context, .targets = targets};
    *why = EXIT_BAD_INPUT;
    if (!choose_agents(context->settings, &search.chosen_agents, error))
        return false;
    if (!machines->count && !add_machine(&search, NULL, why, error))
        return false;
    for (size_t i = 0; i < machines->count; i++)
        if (!add_machine(&search, machines->machines[i], why, error))
            return false;
    if (targets->count)
        return true;

    *why = context->settings->require_gpu ? EXIT_BROKEN : EXIT_NOTHING_RAN;
    if (machines->count || context->probes->timeline->agent_count)
        return error_set(error, "no GPU to test: a *_VISIBLE_DEVICES variable hides them");
    return error_set(error,
                     "no AMD GPU to test: %s\nTo simulate one, add --sim mi210 or --sim all.",
                     context->probes->problem);
}

bool targets_name_suite(const char *text, struct words *names, struct error *error)
{
    if (strcmp(text, SUITE_ON_HARDWARE) == 0) {
        words_add(names, SUITE_ON_HARDWARE);
        return true;
    }
    struct machine_list machines;
    if (!machine_list_parse(text, layout_path(LAYOUT_GPUS), &machines, error))
        return false;
    for (size_t i = 0; i < machines.count; i++) {
        for (size_t gpu = 0; gpu < machines.machines[i]->gpu_count; gpu++) {
            char *name = simulated_gpu_name(machines.machines[i], gpu);
            words_add(names, name);
            free(name);
        }
    }
    machine_list_free(&machines);
    return true;
}

void target_list_free(struct target_list *targets)
{
    for (size_t i = 0; i < targets->count; i++) {
        struct target *target = &targets->items[i];
        free(target->name);
        free(target->card);
        free(target->label);
        free(target->machine);
        free(target->machine_name);
        free(target->skip_reason);
    }
    free(targets->items);
    *targets = (struct target_list){0};
}

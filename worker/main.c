/* SPDX-License-Identifier: MIT */
/* The only program that loads the runtime under test. protocol.h says how it is started. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/worker_protocol.h"
#include "worker/facts.h"
#include "worker/host.h"
#include "worker/launch.h"
#include "worker/processes.h"
#include "worker/settle.h"
#include "worker/steps.h"

static void open_runtime(bool is_probe)
{
    gpus_open(is_probe);
    settle_open();
}

static void run(const char *plan_path)
{
    /* Static, because loaded kernels and captured graphs refer to it until the process ends. */
    static struct plan plan;
    struct error error;
    if (!plan_load(plan_path, &plan, &error))
        worker_broken("%s", error.message);

    host_record_limits();
    launches_open(processes_start(plan.processes));
    if (plan.address_bytes)
        host_confine_addresses(plan.address_bytes);
    open_runtime(false);
    steps_prepare(&plan);
    processes_meet();
    steps_run(&plan);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], WORKER_RUN) == 0) {
        run(argv[2]);
    } else if (argc == 2 && strcmp(argv[1], WORKER_PROBE) == 0) {
        open_runtime(true);
    } else if (argc == 3 && strcmp(argv[1], WORKER_DESCRIBE) == 0) {
        open_runtime(true);
        gpus_describe(argv[2]);
    } else {
        fputs("scratchcheck-worker is started by scratchcheck; see 'scratchcheck --help'\n",
              stderr);
        return WORKER_BAD_USAGE;
    }

    settle_close();
    struct fact fact;
    facts_begin(&fact, "finished");
    facts_write(&fact);
    /* After that fact, so that a copy which dies at its exit is not taken to have died in a step.
     */
    processes_finish();
    /* Every run waits for the probe, and nothing judges how it ends. */
    if (strcmp(argv[1], WORKER_PROBE) == 0)
        _Exit(WORKER_FINISHED);
    /* An ordinary exit, so that the runtime's shutdown is under test as well. */
    gpus_close();
    return WORKER_FINISHED;
}

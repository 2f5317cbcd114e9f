/* SPDX-License-Identifier: MIT */
/*
 * How the supervisor starts the worker:
 *
 *     scratchcheck-worker probe            records the runtime, agents and devices
 *     scratchcheck-worker describe FILE    also writes pools, links and topology there, as JSON
 *     scratchcheck-worker run PLAN         carries out a plan file
 *
 * The supervisor sets the environment: the record, the tap, the simulator, the plan's settings,
 * the injected fault and the variables below. Whatever the worker learns goes into the record.
 * It may start copies of itself, which stay in its process group.
 */
#ifndef COMMON_WORKER_PROTOCOL_H
#define COMMON_WORKER_PROTOCOL_H

#define WORKER_PROBE "probe"
#define WORKER_DESCRIBE "describe"
#define WORKER_RUN "run"

/* The libraries to load, by absolute path. */
#define WORKER_HIP_VARIABLE "SCRATCHCHECK_HIP_LIBRARY"
#define WORKER_HSA_VARIABLE "SCRATCHCHECK_HSA_LIBRARY"
/* A folder of code objects to use instead of the built ones. */
#define WORKER_KERNELS_VARIABLE "SCRATCHCHECK_KERNELS"
/* The GPU under test, as an index among the HSA GPU agents. Unset means 0. */
#define WORKER_AGENT_VARIABLE "SCRATCHCHECK_AGENT"

enum worker_exit {
    WORKER_FINISHED = 0,    /* after a `finished` fact; wrong data is for the judge to find */
    WORKER_CALL_FAILED = 1, /* after a `call-failed` fact */
    WORKER_BAD_USAGE = 2,
    WORKER_SKIPPED = 77, /* after a `skip` fact; from a probe it means that there is no GPU */
    WORKER_BROKEN = 99,  /* after a `broken` fact */
};

/* Calls whose start and end the worker records, to show what it was doing when it died or hung. */
enum worker_activity {
    ACTIVITY_OVERALLOCATION, /* an allocation that is meant to fail, or may */
    ACTIVITY_QUEUE_CREATION,
    ACTIVITY_STREAM_DESTRUCTION,
    ACTIVITY_INITIAL_SCRATCH, /* a queue's creation that seeks scratch, for which there is no event
                               */
    ACTIVITY_COUNT,
};

#define WORKER_ACTIVITY_NAMES                                                                      \
    {"overallocation", "queue-creation", "stream-destruction", "initial-scratch"}

/* The resources that a `host-limit` fact names. */
#define HOST_ADDRESS_SPACE "address-space"
/* Not the host's doing: the case leaves the runtime only the addresses below this. */
#define HOST_CONFINED_ADDRESSES "confined-addresses"
#define HOST_DATA "data"
#define HOST_STACK "stack"
#define HOST_FILES "open-files"
/* How many could be started. Several limits bear on that, so it is tried rather than read. */
#define HOST_THREADS "threads"

enum {
    HOST_AMPLE_THREADS = 16
};

#endif

/* SPDX-License-Identifier: MIT */
/* What the options that several commands share have chosen. NULL and 0 mean "not given". */
#ifndef DRIVER_RUN_SETTINGS_H
#define DRIVER_RUN_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#define DEFAULT_OUT_FOLDER "scratchcheck-results"

struct run_settings {
    const char *sim;          /* machines, separated by commas; NULL: hardware */
    const char *rocm;         /* a prefix, a release number, or a lone ROCr or HIP */
    const char *base_rocm;    /* what a lone library is laid over */
    const char *compiler;     /* a clang to build the kernels with; NULL: use the built ones */
    const char *kernel_cache; /* where they go; NULL: the user's cache */
    const char *launcher;
    const char *agents; /* agent numbers, separated by commas; NULL: all */
    bool keep_env;
    bool require_gpu;
    bool suite_has_all; /* this is a piece of a suite on `all` the simulated cards */

    const char *out;
    const char *label;
    bool json;
    bool verbose;

    uint64_t seed;
    const char *inject;
    const char *firmware_order;
    bool no_guards;
    bool skip_kernels;
    bool dispatches; /* the tap also times each dispatch */
    bool counters;   /* and counts its waves and instructions */

    double timeout_seconds;
    double stall_seconds; /* a case also times out once its record stands still this long; 0: no */
    double timeout_multiplier;
    bool disruptive; /* allows cases that fill memory or provoke a fault on hardware */

    const char *policy;   /* a release or "none"; NULL: that of the runtime */
    const char *expected; /* a folder to use instead of the installed expected/ */
    bool no_known_failures;
    bool ignore_pins;
    bool known_by_symptom; /* match known failures whatever the case is called */
};

#endif

/* SPDX-License-Identifier: MIT */
/* One C source, compiled for each GPU and interpreted, must agree with its build for the host. */
#include <stdio.h>
#include <stdlib.h>

#include "common/random.h"
#include "tests/sim/isa/programs.h"
#include "tests/sim/isa/support_launch.h"
#include "tests/unit.h"

enum {
    SEEDS = 24,
    MOST_LANES = 64
};

#define PROGRAM_ROW(name) {#name, host_##name},
static const struct host_program {
    const char *name;
    host_program_fn *run;
} programs[] = {PROGRAMS(PROGRAM_ROW)};

struct memory {
    struct lane_memory lanes[MOST_LANES];
    struct uniform_memory uniform;
};

/* Uniform random words would almost never be equal, small, or at the edge of a range. */
static void fill_inputs(uint32_t *words, uint64_t *random)
{
    for (size_t i = 0; i < INPUT_WORDS; i++) {
        uint32_t any = (uint32_t)random_next(random), bit = 1U << random_below(random, 32);
        uint32_t earlier = i ? words[random_below(random, i)] : 0;
        const uint32_t kinds[] = {any, any, any, any & (bit - 1), -bit, bit - 1, bit, earlier};
        words[i] = kinds[random_below(random, sizeof kinds / sizeof *kinds)];
    }
}

static void fill_memory(struct memory *memory, uint64_t seed)
{
    memset(memory, (int)seed, sizeof *memory);
    fill_inputs(memory->uniform.in, &seed);
    for (size_t lane = 0; lane < MOST_LANES; lane++)
        fill_inputs(memory->lanes[lane].in, &seed);
}

static bool agree(const struct memory *host, const struct memory *gpu, struct error *error)
{
    for (size_t lane = 0; lane < MOST_LANES; lane++) {
        const uint32_t *expected = host->lanes[lane].out, *observed = gpu->lanes[lane].out;
        for (size_t word = 0; word < OUTPUT_WORDS; word++)
            if (expected[word] != observed[word])
                return error_set(error, "lane %zu, word %zu: expected 0x%x, observed 0x%x", lane,
                                 word, expected[word], observed[word]);
    }
    return memcmp(host, gpu, sizeof *host) == 0 || error_set(error, "the inputs changed");
}

/* Every seed runs with and without AVX2. Odd seeds leave some lanes off. */
static bool check_seed(struct launch launch, const struct host_program *program, uint64_t seed,
                       struct error *error)
{
    static struct memory host, gpu;
    unsigned lanes = launch.object->kernels[0].wave;
    launch.kernel = program->name;
    launch.active_lanes = seed % 2 ? 1 + seed * 7 % lanes : lanes;
    launch.arguments[0] = machine_map(&launch.memory, gpu.lanes, sizeof gpu.lanes, true);
    launch.arguments[1] = machine_map(&launch.memory, &gpu.uniform, sizeof gpu.uniform, false);

    fill_memory(&host, seed);
    for (unsigned lane = 0; lane < launch.active_lanes; lane++)
        program->run(host.lanes, &host.uniform, lane);
    for (unsigned portable = 0; portable < 2; portable++) {
        struct wave_fault fault = {.message = "it did not end"};
        launch.portable = portable;
        fill_memory(&gpu, seed);
        if (launch_run(&launch, &fault) != WAVE_ENDED)
            return error_set(error, "%s", fault.message);
        if (!agree(&host, &gpu, error))
            return error_prefix(error, "%s loops, ", portable ? "portable" : "fastest");
    }
    return true;
}

static void test_code_object(void **state)
{
    struct code_object object;
    struct error error = {""};
    if (!code_object_read(&object, *state, &error))
        fail_msg("%s", error.message);
    struct launch launch = {.isa = isa_create(object.isa, &error), .object = &object};
    assert_non_null(launch.isa);

    unsigned failures = 0;
    bool too_new = false;
    for (size_t i = 0; i < sizeof programs / sizeof *programs && !too_new; i++) {
        uint64_t seed = 0;
        while (seed < SEEDS && check_seed(launch, &programs[i], seed, &error))
            seed++;
        if (seed == SEEDS)
            continue;
        too_new = strstr(error.message, "libamd_comgr cannot disassemble") != NULL;
        print_message("%s, seed %u: %s\n", programs[i].name, (unsigned)seed, error.message);
        failures++;
    }
    isa_destroy(launch.isa);
    code_object_free(&object);
    if (too_new)
        skip();
    assert_int_equal(failures, 0);
}

int main(int argc, char **argv)
{
    machine_load_runtime(argv[0]);
#define CODE_OBJECT(name)                                                                          \
    {name, test_code_object, .initial_state = CODE_OBJECT_FOLDER "/" name ".co"},
    const struct CMUnitTest tests[] = {
#include "code_objects.inc"
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: MIT */
/* What the differential test cannot show: addresses, faults, counters, reloads and threads. */
#include <pthread.h>

#include "common/clock.h"
#include "tests/sim/isa/support_machine.h"
#include "tests/unit.h"

/* gfx90a, as llvm-mc encodes it */
#define V_MOV_V1_7 0x7e020287
#define V_MOV_V1_9 0x7e020289
#define V_MOV_V9_7 0x7e120287
#define V_CVT_RPI 0x7e001900
#define S_ENDPGM 0xbf810000
#define S_SLEEP 0xbf8e0001
#define S_BARRIER 0xbf8a0000
#define S_TRAP 0xbf920002
#define S_WAITCNT 0xbf8c0000
#define S_BRANCH_BACK_3 0xbf82fffd
#define BUFFER_STORE 0xe0701000, 0x04000001      /* v0, v1, s[0:3], s4 offen */
#define GLOBAL_STORE 0xdc708000, 0x00000100      /* v0, v1, s[0:1] */
#define GLOBAL_ATOMIC_ADD 0xdd088000, 0x00000100 /* v0, v1, s[0:1] */
#define S_SENDMSG_INTERRUPT 0xbf900001
#define S_MOV_M0(value) (0xbefc0080 + (value))
#define S_MEMREALTIME 0xc0940000, 0 /* s[0:1] */
#define V_MOV_V1_S0 0x7e020200
#define V_MBCNT_LO 0xd28c0001, 0x00010100     /* v1, v0, 0 */
#define V_MBCNT_HI 0xd28d0001, 0x00020300     /* v1, v0, v1 */
#define DS_GWS_BARRIER 0xd93b0000, 0x00000001 /* v1 gds */
/* gfx1100 */
#define SCRATCH_STORE 0xdc690000, 0x00fc0001      /* v1, v0, off */
#define V_MUL_AS_CLANG_23 0xd72c0001, 0x02010100  /* v_mul_lo_u32 v1, v0, 0 */
#define SCRATCH_STORE_AT_8 0xdc690008, 0x00fc0001 /* the same, with offset:8 */
#define V_DUAL_SWAP 0xca100101, 0x00000100 /* v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0 */

enum {
    VGPRS = 4,
    SLOT_WORDS = 256,
    QUANTUM = 100
};

static struct isa *gfx90a, *gfx1100;

struct rig {
    uint32_t code[8];
    uint32_t data[3 * SLOT_WORDS]; /* the wave's slot is the middle third */
    bool unguarded;
    bool read_only;
    struct machine_memory memory;
    struct program *program;
    struct wave *wave;
    struct wave_fault fault;
};

static uint32_t last_event_id;

static void note_interrupt(void *context, uint32_t event_id)
{
    last_event_id = event_id;
}

/* v0 is the lane's number plus 1, v1 is 0 and s[0:1] points to the data. */
static void start(struct rig *rig, struct isa *isa, unsigned lanes)
{
    struct error error;
    struct program_setup setup = machine_program(&rig->memory, lanes, VGPRS);
    uint64_t data = machine_map(&rig->memory, rig->data, sizeof rig->data, !rig->read_only);
    uint64_t slot = (uintptr_t)&rig->data[SLOT_WORDS];
    struct wave_setup first = {.pc = machine_map(&rig->memory, rig->code, sizeof rig->code, false),
                               .exec = UINT64_MAX,
                               .flat_scratch = slot,
                               .guarded = !rig->unguarded,
                               .slot_begin = slot,
                               .slot_end = slot + SLOT_WORDS * sizeof(uint32_t)};
    setup.interrupt = note_interrupt;
    rig->program = program_create(isa, &setup, &error);
    rig->wave = wave_create(rig->program, &first);
    for (unsigned lane = 0; lane < lanes; lane++) {
        wave_vgpr(rig->wave, 0)[lane] = lane + 1;
        wave_vgpr(rig->wave, 1)[lane] = 0;
    }
    wave_set_sgpr(rig->wave, 0, (uint32_t)data);
    wave_set_sgpr(rig->wave, 1, (uint32_t)(data >> 32));
}

static void fill_vgpr(struct rig *rig, unsigned index, unsigned lanes, uint32_t value)
{
    for (unsigned lane = 0; lane < lanes; lane++)
        wave_vgpr(rig->wave, index)[lane] = value;
}

static enum wave_state run(struct rig *rig, unsigned quantum)
{
    return wave_run(rig->wave, quantum, &rig->fault);
}

static void finish(struct rig *rig)
{
    wave_destroy(rig->wave);
    program_destroy(rig->program);
}

static void expect_fault(struct rig *rig, enum wave_fault_kind kind, const char *message)
{
    assert_int_equal(run(rig, QUANTUM), WAVE_FAULTED);
    assert_contains(rig->fault.message, message);
    assert_int_equal(rig->fault.kind, kind);
    finish(rig);
}

static void test_a_wave_stops_and_goes_on(void **state)
{
    struct rig rig = {.code = {V_MOV_V1_7, S_WAITCNT, S_SLEEP, V_MOV_V1_9, S_BARRIER, S_ENDPGM}};
    start(&rig, gfx90a, 64);
    assert_int_equal(run(&rig, 1), WAVE_RUNNING);
    assert_int_equal(run(&rig, QUANTUM), WAVE_SLEEPING);
    assert_int_equal(wave_vgpr(rig.wave, 1)[63], 7);
    assert_int_equal(run(&rig, QUANTUM), WAVE_BARRIER);
    assert_int_equal(run(&rig, QUANTUM), WAVE_ENDED);
    assert_int_equal(program_counters(rig.program).instructions, 6);
    assert_int_equal(program_counters(rig.program).valu_instructions, 2);
    finish(&rig);
}

static void test_a_wave_interrupts_the_host_and_reads_the_clock(void **state)
{
    struct rig rig = {
        .code = {S_MOV_M0(37), S_SENDMSG_INTERRUPT, S_MEMREALTIME, V_MOV_V1_S0, S_ENDPGM}};
    start(&rig, gfx90a, 64);
    const uint32_t before = (uint32_t)(clock_now_ns() / 10);
    assert_int_equal(run(&rig, QUANTUM), WAVE_ENDED);
    const uint32_t after = (uint32_t)(clock_now_ns() / 10);
    assert_true(wave_vgpr(rig.wave, 1)[0] - before <= after - before);
    assert_int_equal(last_event_id, 37);
    finish(&rig);
}

static void test_a_grid_barrier_waits_for_every_wave_each_time(void **state)
{
    struct rig rig = {.code = {S_MOV_M0(0), DS_GWS_BARRIER, DS_GWS_BARRIER, S_ENDPGM}};
    start(&rig, gfx90a, 64);
    struct wave *other =
        wave_create(rig.program, &(struct wave_setup){.pc = (uintptr_t)rig.code, .exec = 1});
    wave_vgpr(rig.wave, 1)[0] = wave_vgpr(other, 1)[0] = 1;
    for (unsigned poll = 0; poll < 3; poll++)
        assert_int_equal(run(&rig, QUANTUM), WAVE_SLEEPING);
    for (unsigned poll = 0; poll < 3; poll++)
        assert_int_equal(wave_run(other, QUANTUM, &rig.fault), WAVE_SLEEPING);
    assert_int_equal(run(&rig, QUANTUM), WAVE_ENDED);
    assert_int_equal(wave_run(other, QUANTUM, &rig.fault), WAVE_ENDED);
    wave_destroy(other);
    finish(&rig);
}

static void test_a_negative_scratch_base_is_a_fault_before_gfx12(void **state)
{
    static struct rig rig = {.code = {SCRATCH_STORE_AT_8, S_ENDPGM}};
    start(&rig, gfx1100, 32);
    assert_int_equal(run(&rig, 1), WAVE_RUNNING);
    finish(&rig);

    rig.memory.count = 0;
    start(&rig, gfx1100, 32);
    wave_vgpr(rig.wave, 1)[17] = (uint32_t)-4;
    expect_fault(&rig, WAVE_FAULT_OUTSIDE_SLOT, "negative base register");
}

static void test_other_code_at_the_same_address_is_decoded_anew(void **state)
{
    static struct rig rig;
    for (uint32_t value = 7; value <= 9; value += 2) {
        rig = (struct rig){.code = {value == 7 ? V_MOV_V1_7 : V_MOV_V1_9, S_ENDPGM}};
        start(&rig, gfx90a, 64);
        assert_int_equal(run(&rig, QUANTUM), WAVE_ENDED);
        assert_int_equal(wave_vgpr(rig.wave, 1)[0], value);
        finish(&rig);
    }
}

static void test_a_program_restarts_only_on_the_same_code_and_registers(void **state)
{
    static struct rig rig;
    for (unsigned change = 0; change < 4; change++) {
        rig = (struct rig){.code = {V_MOV_V1_7, S_ENDPGM}};
        start(&rig, gfx90a, 64);
        assert_int_equal(run(&rig, QUANTUM), WAVE_ENDED);
        wave_destroy(rig.wave);
        rig.code[0] = change == 1 ? V_MOV_V1_9 : V_MOV_V1_7;
        rig.memory.count -= change == 2;
        const struct program_setup setup = machine_program(&rig.memory, 64, VGPRS - (change == 3));
        assert_int_equal(program_restart(rig.program, &setup), change == 0);
        assert_int_equal(program_counters(rig.program).instructions, 0);
        program_destroy(rig.program);
    }
}

static void test_each_lane_counts_the_bits_below_it_in_its_own_mask(void **state)
{
    static struct rig rig = {.code = {V_MBCNT_LO, V_MBCNT_HI, S_ENDPGM}};
    start(&rig, gfx90a, 64);
    for (unsigned lane = 0; lane < 64; lane++)
        wave_vgpr(rig.wave, 0)[lane] *= 0x9e3779b1;
    assert_int_equal(run(&rig, QUANTUM), WAVE_ENDED);
    for (unsigned lane = 0; lane < 64; lane++) {
        const uint64_t both_halves = wave_vgpr(rig.wave, 0)[lane] * UINT64_C(0x100000001);
        assert_int_equal(wave_vgpr(rig.wave, 1)[lane],
                         __builtin_popcountll(both_halves & ((UINT64_C(1) << lane) - 1)));
    }
    finish(&rig);
}

static void test_faults_name_their_cause(void **state)
{
    static const struct {
        uint32_t word;
        enum wave_fault_kind kind;
        const char *message;
    } faults[] = {
        {V_CVT_RPI, WAVE_FAULT_UNSUPPORTED, "cannot execute 'v_cvt_rpi_i32_f32_e32 v0, v0'"},
        {0xffffffff, WAVE_FAULT_ILLEGAL, "no gfx90a instruction 0xffffffff"},
        {V_MOV_V9_7, WAVE_FAULT_ILLEGAL, "more than the kernel's 4 vector registers"},
        {S_TRAP, WAVE_FAULT_TRAP, "'s_trap 2'"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        struct rig rig = {.code = {S_WAITCNT, faults[i].word}};
        start(&rig, gfx90a, 64);
        expect_fault(&rig, faults[i].kind, faults[i].message);
        assert_int_equal(rig.fault.pc, (uintptr_t)&rig.code[1]);
    }
}

static void test_bad_addresses_fault(void **state)
{
    struct rig rig = {.code = {GLOBAL_STORE}, .read_only = true};
    start(&rig, gfx90a, 64);
    expect_fault(&rig, WAVE_FAULT_MEMORY, "read-only");

    rig = (struct rig){.code = {GLOBAL_STORE}};
    start(&rig, gfx90a, 64);
    wave_vgpr(rig.wave, 0)[5] = sizeof rig.data - 2;
    expect_fault(&rig, WAVE_FAULT_MEMORY, "not mapped");
    assert_int_equal(rig.fault.address, (uintptr_t)rig.data + sizeof rig.data);
    assert_contains(rig.fault.message, "write to");
    assert_false(rig.fault.scratch);
}

/* The descriptor starts at the data, and the scalar offset leads to the slot. */
static void start_buffer_store(struct rig *rig, unsigned index_stride, uint32_t private_byte)
{
    start(rig, gfx90a, 64);
    wave_set_sgpr(rig->wave, 1, (uint32_t)((uintptr_t)rig->data >> 32) | 1U << 31);
    wave_set_sgpr(rig->wave, 3, 1U << 23 | index_stride << 21);
    wave_set_sgpr(rig->wave, 4, SLOT_WORDS * sizeof(uint32_t));
    fill_vgpr(rig, 1, 64, private_byte);
}

static void test_a_buffer_follows_its_descriptor(void **state)
{
    struct rig rig = {.code = {BUFFER_STORE, S_ENDPGM}};
    start_buffer_store(&rig, 3, 8);
    assert_int_equal(run(&rig, QUANTUM), WAVE_ENDED);
    for (unsigned lane = 0; lane < 64; lane++)
        assert_int_equal(rig.data[SLOT_WORDS + 2 * 64 + lane], lane + 1);
    finish(&rig);

    /* With the index stride of wave32, the upper lanes of a wave64 land on the lower ones. */
    rig = (struct rig){.code = {BUFFER_STORE, S_ENDPGM}};
    start_buffer_store(&rig, 2, 8);
    assert_int_equal(run(&rig, QUANTUM), WAVE_ENDED);
    for (unsigned lane = 32; lane < 64; lane++)
        assert_int_equal(rig.data[SLOT_WORDS + 2 * 32 + lane - 32], lane + 1);
    finish(&rig);

    /* Without ADD_TID_ENABLE, all lanes land on lane 0. */
    rig = (struct rig){.code = {BUFFER_STORE, S_ENDPGM}};
    start_buffer_store(&rig, 3, 8);
    wave_set_sgpr(rig.wave, 3, 3 << 21);
    assert_int_equal(run(&rig, QUANTUM), WAVE_ENDED);
    assert_int_equal(rig.data[SLOT_WORDS + 2 * 64], 64);
    finish(&rig);

    rig = (struct rig){.code = {BUFFER_STORE, S_ENDPGM}};
    start_buffer_store(&rig, 3, 8);
    wave_set_sgpr(rig.wave, 0, 0);
    wave_set_sgpr(rig.wave, 3, 0);
    expect_fault(&rig, WAVE_FAULT_UNSUPPORTED, "does not describe scratch");
}

static void test_an_unaligned_word_is_split_between_rows(void **state)
{
    struct rig rig = {.code = {SCRATCH_STORE}};
    start(&rig, gfx1100, 32);
    fill_vgpr(&rig, 0, 32, 0x44332211);
    wave_vgpr(rig.wave, 1)[3] = 7;
    assert_int_equal(run(&rig, 1), WAVE_RUNNING);
    assert_int_equal(rig.data[SLOT_WORDS + 2], 0x44332211);
    assert_int_equal(rig.data[SLOT_WORDS + 3], 0);
    assert_int_equal(rig.data[SLOT_WORDS + 32 + 3], 0x11000000);
    assert_int_equal(rig.data[SLOT_WORDS + 64 + 3], 0x00443322);
    finish(&rig);
}

static void test_the_guard_keeps_a_wave_in_its_slot(void **state)
{
    const uint32_t past_the_end = SLOT_WORDS / 32 * sizeof(uint32_t);
    struct rig rig = {.code = {SCRATCH_STORE}};
    start(&rig, gfx1100, 32);
    fill_vgpr(&rig, 1, 32, past_the_end);
    expect_fault(&rig, WAVE_FAULT_OUTSIDE_SLOT, "lane 0's write to private byte 32");
    assert_int_equal(rig.fault.address, (uintptr_t)&rig.data[2 * SLOT_WORDS]);
    assert_true(rig.fault.scratch);
    assert_int_equal(rig.data[2 * SLOT_WORDS], 0);

    rig = (struct rig){.code = {SCRATCH_STORE}, .unguarded = true};
    start(&rig, gfx1100, 32);
    fill_vgpr(&rig, 1, 32, past_the_end);
    assert_int_equal(run(&rig, 1), WAVE_RUNNING);
    assert_int_equal(rig.data[2 * SLOT_WORDS + 31], 32);
    finish(&rig);
}

static void test_an_unused_source_may_hold_the_constant_0(void **state)
{
    struct rig rig = {.code = {V_MUL_AS_CLANG_23}};
    start(&rig, gfx1100, 32);
    wave_vgpr(rig.wave, 1)[4] = 9;
    assert_int_equal(run(&rig, 1), WAVE_RUNNING);
    assert_int_equal(wave_vgpr(rig.wave, 1)[4], 0);
    finish(&rig);
}

static void test_a_pair_reads_before_it_writes(void **state)
{
    struct rig rig = {.code = {V_DUAL_SWAP}};
    start(&rig, gfx1100, 32);
    assert_int_equal(run(&rig, 1), WAVE_RUNNING);
    assert_int_equal(wave_vgpr(rig.wave, 0)[4], 0);
    assert_int_equal(wave_vgpr(rig.wave, 1)[4], 5);
    finish(&rig);
}

enum {
    THREADS = 4,
    ADDITIONS = 10000
};

static void *add_repeatedly(void *rig)
{
    run(rig, 2 * ADDITIONS);
    return NULL;
}

static void test_atomics_hold_between_threads(void **state)
{
    static struct rig rigs[THREADS];
    static uint32_t total;
    pthread_t threads[THREADS];
    for (struct rig *rig = rigs; rig < rigs + THREADS; rig++) {
        *rig = (struct rig){.code = {GLOBAL_ATOMIC_ADD, S_BRANCH_BACK_3}};
        start(rig, gfx90a, 64);
        uint64_t address = machine_map(&rig->memory, &total, sizeof total, true);
        wave_set_sgpr(rig->wave, 0, (uint32_t)address);
        wave_set_sgpr(rig->wave, 1, (uint32_t)(address >> 32));
        fill_vgpr(rig, 0, 64, 0);
        fill_vgpr(rig, 1, 64, 1);
    }
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, add_repeatedly, &rigs[i]), 0);
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        finish(&rigs[i]);
    }
    assert_int_equal(total, THREADS * ADDITIONS * 64);
}

static void test_an_unknown_target_is_refused(void **state)
{
    struct error error;
    assert_null(isa_create("gfx1310", &error));
    assert_contains(error.message, "gfx1310");
}

int main(int argc, char **argv)
{
    machine_load_runtime(argv[0]);
    struct error error;
    gfx90a = isa_create("gfx90a", &error);
    gfx1100 = isa_create("gfx1100", &error);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_wave_stops_and_goes_on),
        cmocka_unit_test(test_a_wave_interrupts_the_host_and_reads_the_clock),
        cmocka_unit_test(test_a_grid_barrier_waits_for_every_wave_each_time),
        cmocka_unit_test(test_a_negative_scratch_base_is_a_fault_before_gfx12),
        cmocka_unit_test(test_other_code_at_the_same_address_is_decoded_anew),
        cmocka_unit_test(test_a_program_restarts_only_on_the_same_code_and_registers),
        cmocka_unit_test(test_each_lane_counts_the_bits_below_it_in_its_own_mask),
        cmocka_unit_test(test_faults_name_their_cause),
        cmocka_unit_test(test_bad_addresses_fault),
        cmocka_unit_test(test_a_buffer_follows_its_descriptor),
        cmocka_unit_test(test_an_unaligned_word_is_split_between_rows),
        cmocka_unit_test(test_the_guard_keeps_a_wave_in_its_slot),
        cmocka_unit_test(test_an_unused_source_may_hold_the_constant_0),
        cmocka_unit_test(test_a_pair_reads_before_it_writes),
        cmocka_unit_test(test_atomics_hold_between_threads),
        cmocka_unit_test(test_an_unknown_target_is_refused),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    isa_destroy(gfx90a);
    isa_destroy(gfx1100);
    return failures;
}

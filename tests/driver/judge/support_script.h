/* SPDX-License-Identifier: MIT */
/* Writes a record fact by fact, and judges it. One record is being written at a time. */
#ifndef TESTS_DRIVER_JUDGE_SUPPORT_SCRIPT_H
#define TESTS_DRIVER_JUDGE_SUPPORT_SCRIPT_H

#include "common/symptom.h"
#include "driver/judge/judge.h"

/* ROCr's own version numbers. */
#define ROCM_6_0 "1.12.0"
#define ROCM_6_3 "1.14.0"
#define ROCM_6_4 "1.15.0"
#define ROCM_7_2 "1.18.0"

#define MI210 "'target':'gfx90a','cus':104,'engines':8,'xccs':1,'firmware':92"
#define MI300X "'target':'gfx942','cus':304,'engines':32,'xccs':8,'firmware':192"

/* On an MI210, for one group of 64. */
enum {
    SMALL_FRAME = 64,
    SMALL_BYTES = 13631488,
    LARGEST_PRIMARY_FRAME = 688,
    LARGEST_PRIMARY_BYTES = 146538496,
    USE_ONCE_FRAME = 1024,
    USE_ONCE_BYTES = 524288,
    SLOTS = 8,
};

/* Zeroed, it is a real MI210 under ROCm 6.3, with queues 1 to 5. */
struct script_setup {
    const char *version;
    const char *gpu;
    const char *header;  /* more keys, each followed by a comma */
    const char *runtime; /* likewise */
    bool without_tap;
};

void script_begin(struct script_setup setup);
/* The keys are JSON, with ' for ". */
void script_fact(const char *kind, const char *keys, ...) PRINTF_LIKE(2);

struct script_launch {
    unsigned queue; /* 0 is queue 1 */
    unsigned frame;
    unsigned groups;       /* of 64; 0 is 1 */
    unsigned packet_frame; /* if not `frame` */
    const char *keys;      /* more of the launch fact's, each followed by a comma */
};

/* The launch and its packet. Returns its id, which is also its packet's index. */
unsigned script_submit(struct script_launch launch);
/* A good result. */
void script_result(unsigned launch);
/* A good result, settled. */
void script_complete(unsigned launch);

void script_alloc_start(unsigned launch);
void script_alloc_end(unsigned launch, bool use_once, uint64_t bytes, unsigned slots);
void script_alloc(unsigned launch, bool use_once, uint64_t bytes, unsigned slots);
void script_event(unsigned queue, const char *operation, const char *edge, bool use_once);
void script_free(unsigned queue, bool use_once);
/* The failed ALLOC, and the queue's error. */
void script_refuse(unsigned launch);

/* A whole launch that gets this grant, and returns it if it is use-once. */
void script_grant(struct script_launch shape, bool use_once, uint64_t bytes, unsigned slots);
/* Whole launches that behave. */
void script_primary(unsigned queue, unsigned frame, uint64_t bytes);
void script_use_once(unsigned queue);

/* `finished`, and a clean exit. */
void script_finish(void);
void script_die(int signal, const char *log_tail);

/* What has been written so far, for the caller to free. */
struct timeline *script_timeline(void);
/* To be judged with the record. */
void script_observe(const struct observation *observation);

/* The verdict lasts until the next one. */
const struct verdict *script_judge_with(struct judge_options options);
const struct verdict *script_judge(void);
/* As `stress` judges, by the project's own known failures. */
const char *script_stress_status(void);

void assert_passes(const struct verdict *verdict);
/* It must be the only symptom. Returns its first finding. */
const struct finding *assert_finds(const struct verdict *verdict, enum symptom symptom);
void assert_note(const struct verdict *verdict, const char *part);
/* For a program's last test: fails unless assert_finds() has met every symptom of the layer. */
void assert_every_symptom_seen(enum layer layer);

/* The same for those that it leaves out, each of which belongs to one of these. */
enum pool_checks {
    CHECKS_OF_REGISTERS,
    CHECKS_OF_RECLAIMS,
    CHECKS_OF_BLOCKS,
};
void assert_every_pool_symptom_seen(enum pool_checks checks);

/* A folder that holds the project's policies and, unless `contents` is NULL, this one file. */
const char *expected_folder_with(const char *name, const char *contents);

#endif

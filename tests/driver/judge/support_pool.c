/* SPDX-License-Identifier: MIT */
#include "tests/driver/judge/support_pool.h"

#include <inttypes.h>

const char *fault;
static bool is_asking;

void block(const char *change, uint64_t base, uint64_t bytes)
{
    script_fact("scratch-block",
                "'agent':0,'change':'%s','requested':%s,'base':%" PRIu64 ",'bytes':%" PRIu64,
                change, is_asking ? "true" : "false", base, bytes);
}

void census(int64_t credit)
{
    script_fact("census",
                "'agent':0,'driver_free_bytes':%" PRIu64 ",'free_bytes':%" PRIu64
                ",'other_bytes':%d",
                DRIVER_FREE, DRIVER_FREE + (uint64_t)credit, OTHER_BYTES);
}

void program(unsigned queue, uint64_t base, uint64_t bytes, unsigned frame)
{
    const uint64_t waves = frame ? bytes / frame / 64 : 0;
    script_fact("queue-scratch",
                "'queue':%u,'base':%" PRIu64 ",'tmpring_size':%" PRIu64 ",'lane_bytes':%u,"
                "'descriptor':[%u,%u,%u,%d],'aperture':131072,'group_aperture':65536%s",
                queue, base, waves | frame / 16 << 12, frame, (unsigned)base,
                (unsigned)(base >> 32) | 1U << 31, (unsigned)bytes, DESCRIPTOR_WORD_3, fault);
}

void begin_with(uint64_t pool_bytes, uint64_t reserve_bytes)
{
    fault = "";
    script_begin((struct script_setup){0});
    script_fact("scratch-pool", "'agent':0,'aperture':131072,'base':%" PRIu64 ",'bytes':%" PRIu64,
                POOL, pool_bytes);
    block("mapped", POOL, reserve_bytes);
    census(0);
}

void begin(void)
{
    begin_with(POOL_BYTES, RESERVE_BYTES);
}

unsigned ask(unsigned queue, unsigned frame)
{
    const unsigned launch = script_submit((struct script_launch){queue, frame, .groups = 8});
    script_alloc_start(launch);
    is_asking = true;
    return launch;
}

void end_request(unsigned queue, unsigned launch, uint64_t base, unsigned frame)
{
    const bool use_once = frame == USE_ONCE_FRAME;
    const uint64_t bytes = (uint64_t)frame * 64 * (use_once ? SLOTS : DEVICE_SLOTS);
    is_asking = false;
    program(queue, base, bytes, frame);
    script_fact("event",
                "'queue':%u,'operation':'alloc','edge':'end','index':%u,'use_once':%s,"
                "'bytes':%" PRIu64 ",'slots':%d,'wave_bytes':%u",
                queue, launch, use_once ? "true" : "false", bytes, SLOTS, frame * 64);
}

void answer(unsigned queue, unsigned launch, uint64_t base, unsigned frame)
{
    end_request(queue, launch, base, frame);
    if (frame == USE_ONCE_FRAME)
        script_free(queue, true);
    script_complete(launch);
}

void retain_new(unsigned queue, uint64_t base)
{
    const unsigned launch = ask(queue, SMALL_FRAME);
    block("mapped", base, SMALL_BYTES);
    answer(queue, launch, base, SMALL_FRAME);
}

void use_new_once(unsigned queue, uint64_t base)
{
    const unsigned launch = ask(queue, USE_ONCE_FRAME);
    block("mapped", base, USE_ONCE_BYTES);
    answer(queue, launch, base, USE_ONCE_FRAME);
}

void take_cached(unsigned queue, uint64_t base, unsigned frame)
{
    answer(queue, ask(queue, frame), base, frame);
}

void destroy(unsigned queue)
{
    script_fact("queue-destroyed", "'queue':%u,'edge':'start'", queue);
    script_fact("queue-destroyed", "'queue':%u,'edge':'end'", queue);
}

void take_reserve(unsigned queue)
{
    const unsigned launch = ask(queue, USE_ONCE_FRAME);
    for (int attempt = 0; attempt < 3; attempt++)
        block("refused", HIGH, USE_ONCE_BYTES);
    answer(queue, launch, POOL, USE_ONCE_FRAME);
}

const struct verdict *judged(void)
{
    script_finish();
    return script_judge();
}

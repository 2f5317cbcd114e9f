/* SPDX-License-Identifier: MIT */
/* Draws the steps of one program. A step is kept if the program is still valid and affordable. */
#ifndef DRIVER_STRESS_DRAFT_H
#define DRIVER_STRESS_DRAFT_H

#include "driver/stress/generate.h"
#include "driver/stress/lookahead.h"
#include "driver/stress/menu.h"

enum {
    DRAFT_MAX_FRAMES = 256
};

/* It lasts for a whole case, whose programs it holds one after the other. */
struct draft {
    struct generator *generator;
    struct case_target target;
    struct test_case program; /* with the settings of the case */
    struct lookahead lookahead;

    const struct menu_item *menu;
    uint64_t left_out; /* a bit for each row of the menu that is not to be drawn */
    enum pace pace;
    bool may_take_risks;          /* that could end the process */
    bool may_exceed_wave_maximum; /* as a wave can that is wider than the GPU's own */
    bool only_retains;            /* no launch is to get use-once scratch */
    bool is_cautious; /* until it takes risks, it keeps its limit and destroys only idle streams */
    uint64_t max_bound_bytes; /* for one launch */

    /* Of the program, each counted as often as it will be carried out. See work.h. */
    uint64_t work_left;
    uint64_t launches;
    uint64_t captured_work;

    /* The worker loads a code object for each frame and wave width. */
    struct loaded_frame {
        uint64_t bytes;
        uint64_t wave;
    } frames[DRAFT_MAX_FRAMES];
    size_t frame_count;
};

/* Free its `program`. */
struct draft draft_for(struct generator *generator, const struct menu_item *menu);
bool draft_chance(struct draft *draft, unsigned percent);
/* Call it once the program has its settings and a step. False if the target cannot run it. */
bool draft_take_settings(struct draft *draft);

/* Tries to add that many steps. */
void draft_add_steps(struct draft *draft, uint64_t count);
/* A loop of a few steps, in threads of its own or in the main one. */
void draft_add_loop(struct draft *draft, bool in_threads);
/* Steps that start together once. In a loop, the next round would mend what a race has broken. */
void draft_add_race(struct draft *draft);
/* Joins, frees and destroys, so that any other program can follow. */
void draft_close(struct draft *draft);

#endif

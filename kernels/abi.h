/* SPDX-License-Identifier: MIT */
/* What the host and the kernels agree on. Device code has no headers, so neither has this. */
#ifndef KERNELS_ABI_H
#define KERNELS_ABI_H

typedef unsigned int abi_word;

#define KERNEL_SYMBOL_PREFIX "scratchcheck_"

enum {
    ABI_MAX_BLOCK = 1024,
    ABI_COUNTED_LAUNCHES = 63,
    ABI_SAMPLED_LANES = 64,
};

/*
 * Every word that a process stores has a serial number, and its value is that number times this
 * odd constant. So no two are alike, a lane's next value is one addition away, a lane's sum has a
 * closed form, and multiplying by the inverse tells whose word a stray value is.
 */
#define ABI_PATTERN_STEP 0x9e3779b1U
#define ABI_PATTERN_STEP_INVERSE 0x0e8b2f51U

#define ABI_NO_LANE 0xffffffffU
/* As a mismatch's ordinal: the value was in the frame before the lane wrote to it. */
#define ABI_LEFTOVER 0xffffffffU

/* One per lane, and small, because the host may read them all. */
struct __attribute__((aligned(16))) lane_report {
    abi_word stamp;          /* the launch's, or the rest is left over from another */
    abi_word runs : 31;      /* how often the lane has run with this stamp */
    abi_word mismatched : 1; /* it has also written its lane_mismatch */
    abi_word sum;            /* of the words read back */
    abi_word overlap;        /* lanes that held a filled frame when this one joined them */
};

/* An ordinal counts the words that a lane touches, from 0. */
struct __attribute__((aligned(16))) lane_mismatch {
    abi_word bad_words;
    abi_word first_ordinal;
    abi_word first_value;
    abi_word second_value; /* corroborates whose data the first was */
};

/*
 * Two copies of a wave that end at once would leave one report. So lanes are also counted, and the
 * first of each further round of `lanes` notes its round here, after the reports. Rounds take the
 * two places in turn, so that no two stores race.
 */
struct round_marks {
    struct {
        abi_word stamp;
        abi_word round; /* from 1 */
    } marks[2];
};

/*
 * What the device makes of a launch's reports, in host memory, so that those need no copy. If as
 * many lanes ended as there are, and none ran twice, then each ran once.
 */
struct launch_summary {
    abi_word counted; /* the stamp, once that many have ended */
    abi_word
        doubted; /* the stamp, if a lane has a wrong word or sum, ran twice or is one too many */
    /* Of each 2^sample_shift lanes, the one whose index ends in the same bits as the stamp. */
    struct lane_report sample[ABI_SAMPLED_LANES];
};

/* In device memory, for its atomics. It starts as zeros, and serves one launch at a time. */
struct hold_state {
    abi_word holding; /* lanes between the end of their fill and the end of their check */
    abi_word over;    /* set once waiting for more lanes is pointless */
    /* By tag: a launch's stamp in the upper half, and in the lower its lanes that have ended. */
    unsigned long long ended[ABI_COUNTED_LAUNCHES];
};

/* In fine-grained host memory. Keeps a kernel running, frames filled, until the host opens it. */
struct gate {
    abi_word reached;
    abi_word open;
};

/* The one argument of every kernel. */
struct kernel_arguments {
    abi_word tag; /* first, because the tap reads it to join a packet to its launch */
    abi_word stamp;
    struct lane_report *reports;
    struct lane_mismatch *mismatches;
    struct hold_state *hold;
    struct gate *gate;              /* may be null */
    struct launch_summary *summary; /* may be null; only for a first run, reporting on the device */
    abi_word lanes;
    abi_word block[3];
    abi_word grid[2]; /* in work-items, since the last group of an axis may be partial */
    /* A lane touches the first `head` and the last `tail` of its `words`. */
    abi_word words;
    abi_word head;
    abi_word tail;
    abi_word first_value; /* of lane 0 */
    abi_word lane_step;   /* from one lane's first value to the next one's */
    /* For the summary. */
    abi_word first_sum; /* of lane 0 */
    abi_word sum_step;
    abi_word sample_shift;
    /* The injected fault: this lane flips a bit in its last word. */
    abi_word flip_lane;
};

#endif

/* SPDX-License-Identifier: MIT */
/* One entry of `known-failures`, `flakes` or `skips`: how it is read, and what it applies to. */
#ifndef DRIVER_EXPECTED_LISTING_H
#define DRIVER_EXPECTED_LISTING_H

#include "common/symptom.h"
#include "driver/expected/circumstances.h"
#include "driver/expected/policies.h"

enum listing_kind {
    LISTING_FAILURE,
    LISTING_FLAKE,
    LISTING_SKIP,
    LISTING_KIND_COUNT,
};

/* A condition that a listing may put on a run. */
enum condition {
    CONDITION_EITHER,
    CONDITION_TRUE,
    CONDITION_FALSE,
};

/* The versions that have a bug. NULL leaves an end open. */
struct version_span {
    const char *since;
    const char *fixed_in;
};

/* Of a listing for all that follows from damage to the runtime. */
#define ANY_SYMPTOM SYMPTOM_COUNT

/* The nodes are one text or a list. What is NULL or 0 does not narrow it. */
struct listing {
    enum listing_kind kind;
    const struct node *cases; /* patterns */
    const struct node *gpus;  /* patterns of cards or targets */
    const struct node *releases;
    struct version_span rocr; /* names of policies */
    struct version_span hip;
    struct version_span firmware;
    struct version_span clang;
    enum condition assertions;
    enum condition simulated;
    enum condition uneven_engines;

    enum symptom symptom; /* a skip has none */
    circumstances when;
    const char *assertion; /* part of the runtime's own words */
    const char *message;   /* part of the finding's */

    const char *reason;
    const char *issue;
};

/* The run that listings are matched against. */
struct subject {
    const struct policies *policies;
    struct recognition release; /* an unknown one may have the bugs of any that it lies among */
    const char *hip_version;    /* NULL or "" if there is no HIP */
    const char *compiler;       /* of the kernels, as it signs them; or NULL */
    const char *case_name;      /* NULL matches every case */
    const char *target;         /* such as gfx90a */
    const char *card;           /* the name of the GPU's file; NULL if it has none */
    uint32_t firmware;
    bool assertions;
    bool simulated;
    bool uneven_engines;
};

/* The finding that they are matched against. */
struct sighting {
    const char *symptom;
    circumstances circumstances;
    const char *assertion; /* the one that the runtime failed, or NULL */
    const char *message;
};

/* A symptom as a user typed it. */
bool symptom_parse(const char *name, enum symptom *symptom, struct error *error);

/* The listing borrows from the entry and the policies. */
bool listing_read(const struct node *entry, enum listing_kind kind, const struct policies *policies,
                  struct listing *listing, struct error *error);

bool listing_applies(const struct listing *listing, const struct subject *subject);
bool listing_describes(const struct listing *listing, const struct sighting *sighting);

#endif

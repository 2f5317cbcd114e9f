/* SPDX-License-Identifier: MIT */
/* The steps that build an explanation, in order, once its kernels are listed. */
#ifndef DRIVER_EXPLAIN_STEPS_H
#define DRIVER_EXPLAIN_STEPS_H

#include "driver/explain/explanation.h"

void diagnoses_find(struct explanation *explanation);
void diagnoses_describe(struct explanation *explanation);
void remedies_find(struct explanation *explanation);
void conclusion_draw(struct explanation *explanation);

#endif

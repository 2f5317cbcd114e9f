/* SPDX-License-Identifier: MIT */
/* The AQL packets that run no kernel. */
#ifndef SIM_CP_BARRIER_H
#define SIM_CP_BARRIER_H

#include "sim/cp/gpu.h"

/* Whether the packet may complete now. One that is not modelled ends the run as broken. */
bool barrier_is_open(const struct gpu *gpu, const union aql_packet *packet);

#endif

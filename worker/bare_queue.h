/* SPDX-License-Identifier: MIT */
/*
 * An HSA queue that the worker makes and fills itself. It reaches what HIP never asks of ROCr:
 * scratch given at creation, partial groups, a refusal that the program outlives, and a queue that
 * is destroyed under its kernel.
 */
#ifndef WORKER_BARE_QUEUE_H
#define WORKER_BARE_QUEUE_H

#include "driver/gpu/hsa.h"
#include "worker/gpus.h"

struct bare_queue;

struct bare_queue *bare_queue_create(const struct gpu *gpu, uint32_t private_bytes);
/* Takes it off the GPU without waiting. Only the last two functions may follow. */
void bare_queue_destroy(struct bare_queue *queue);

/* Fills in the header and the signal. Returns its place in the order in which packets complete. */
uint64_t bare_queue_submit(struct bare_queue *queue, hsa_kernel_dispatch_packet_t packet);
/* Until all that has been submitted has completed, or an error has stopped the queue. */
void bare_queue_wait(struct bare_queue *queue);
bool bare_queue_has_stopped(const struct bare_queue *queue);

bool bare_queue_has_completed(const struct bare_queue *queue, uint64_t place);
void bare_queue_free(struct bare_queue *queue);

#endif

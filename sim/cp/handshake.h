/* SPDX-License-Identifier: MIT */
/* The firmware's side of the scratch protocol: choosing a binding, asking for one, returning it. */
#ifndef SIM_CP_HANDSHAKE_H
#define SIM_CP_HANDSHAKE_H

#include "sim/cp/kernel.h"

enum handshake_state {
    HANDSHAKE_QUIET,
    HANDSHAKE_ASKING,
    HANDSHAKE_RETURN_DUE,
    HANDSHAKE_RETURNING,
};

/* One for each AQL queue. Start it zeroed. */
struct handshake {
    enum handshake_state state;
    struct packet_id packet;
    unsigned requests; /* for the packet at hand */
    unsigned grants;
    uint64_t signalled_ns;
    bool silence_reported;
    uint64_t last_user[BINDING_KIND_COUNT];
    uint64_t last_used[QUEUE_MAX_XCCS][BINDING_KIND_COUNT]; /* the firmware's copy, in version 2 */
    struct binding known[BINDING_KIND_COUNT];               /* as last seen and recorded */
};

/* What the firmware does when a queue is put on the hardware. */
void handshake_connect(const struct gpu *gpu, amd_queue_t *queue);
/* The same when it is taken off, which is when the runtime learns what used the scratch last. */
void handshake_disconnect(const struct handshake *handshake, const struct gpu *gpu,
                          amd_queue_t *queue);
/* Gives the binding that the kernel may use. Until there is one it asks, and must be called again.
 */
bool handshake_acquire(struct handshake *handshake, amd_queue_t *queue, const struct kernel *kernel,
                       struct binding *binding);
/* Starts to hand use-once scratch back. */
void handshake_return(struct handshake *handshake, const struct gpu *gpu, amd_queue_t *queue);
/* Moves an exchange along. True when the runtime owes no answer. */
bool handshake_poll(struct handshake *handshake, const struct gpu *gpu, amd_queue_t *queue);
/* Records the end of the queue's bindings. */
void handshake_close(struct handshake *handshake);

#endif

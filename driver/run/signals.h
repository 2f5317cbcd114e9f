/* SPDX-License-Identifier: MIT */
/* Signals are blocked and waited for, so that nothing runs in a handler. */
#ifndef DRIVER_RUN_SIGNALS_H
#define DRIVER_RUN_SIGNALS_H

#include <stdint.h>

/* From here on, the end of a child wakes signals_wait_until(). */
void signals_watch_children(void);
/* So do SIGINT, SIGTERM and SIGHUP, which no longer end the program. */
void signals_watch_interruptions(void);
/* Returns at a watched signal or at the deadline, whichever is first. */
void signals_wait_until(uint64_t deadline_ns);
/* The same, but a child that ends does not wake it. */
void signals_sleep_until(uint64_t deadline_ns);
/* The first interrupting signal that has arrived, or 0. */
int signals_interruption(void);
/* If there was one, ends the program by it, so that the shell or git that started us stops too. */
void signals_pass_on_interruption(void);

#endif

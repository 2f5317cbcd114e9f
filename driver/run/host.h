/* SPDX-License-Identifier: MIT */
/* How much of this machine the workers may use, inside a container too. */
#ifndef DRIVER_RUN_HOST_H
#define DRIVER_RUN_HOST_H

#include <stddef.h>
#include <stdint.h>

uint64_t host_available_bytes(void);
size_t host_cpu_count(void);

#endif

/* SPDX-License-Identifier: MIT */
/* What the GPU's kernel driver logged while a case ran. */
#ifndef DRIVER_RUN_KERNEL_LOG_H
#define DRIVER_RUN_KERNEL_LOG_H

#define KERNEL_LOG_DEVICE "/dev/kmsg"

/* Marks the present end of the log. Negative if the log is not readable, as for most users. */
int kernel_log_open(const char *device);
/* Closes it. Returns the amdgpu and kfd lines since the mark, for the caller to free, or NULL. */
char *kernel_log_close(int log);

#endif

/* SPDX-License-Identifier: MIT */
/* A machine as the files of KFD's topology folder. */
#ifndef SIM_KFD_SYSFS_H
#define SIM_KFD_SYSFS_H

#include "common/machine.h"

/* Writes the file with this path inside the folder. False if there is no such file. */
bool sysfs_write_file(const struct machine *machine, const char *path, FILE *stream);

#endif

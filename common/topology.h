/* SPDX-License-Identifier: MIT */
/* A machine's nodes and links, read from a copy of KFD's topology folder or made up for cards. */
#ifndef COMMON_TOPOLOGY_H
#define COMMON_TOPOLOGY_H

#include "common/machine.h"

#define KFD_TOPOLOGY_FOLDER "/sys/devices/virtual/kfd/kfd/topology"

/* KFD's kinds of memory bank. */
enum kfd_heap_type {
    KFD_HEAP_SYSTEM = 0,
    KFD_HEAP_VRAM_PUBLIC = 1,
    KFD_HEAP_VRAM_PRIVATE = 2,
};

/* Fills an empty machine. A GPU takes the name of the card with its device id, else its target. */
bool topology_read(const char *folder, const char *cards_folder, struct machine *machine,
                   struct error *error);
/* Gives a machine that has only GPUs one CPU and the links of an ordinary PC. */
void topology_link_cards(struct machine *machine);
/* Removes the links into GPUs with a small BAR, as KFD does. Runtimes judge the BAR by them. */
void topology_apply_bars(struct machine *machine);

#endif

/* SPDX-License-Identifier: MIT */
#ifndef DRIVER_BASE_EXIT_CODE_H
#define DRIVER_BASE_EXIT_CODE_H

enum exit_code {
    EXIT_PASSED = 0,
    EXIT_FAILED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_NOTHING_RAN = 77,
    EXIT_BROKEN = 99,
};

#endif

/* SPDX-License-Identifier: MIT */
#include "driver/stress/progress.h"

#include <inttypes.h>
#include <math.h>

#include "common/clock.h"
#include "driver/report/terminal.h"
#include "driver/stress/summary.h"

enum {
    SECONDS_PER_LOG_LINE = 10,
    SECONDS_PER_MINUTE = 60,
    SECONDS_PER_HOUR = 3600,
};

static void show_line(const struct stress *stress)
{
    uint64_t launches = 0;
    for (size_t i = 0; i < stress->tally_count; i++)
        launches += stress->tallies[i].launches;
    const uint64_t left = (uint64_t)ceil(fmax(0, stress->options.seconds - stress->seconds));
    terminal_clear_progress(stderr);
    fprintf(stderr,
            "[%3.0f%%] %" PRIu64 ":%02" PRIu64 ":%02" PRIu64 " left, %" PRIu64
            " launches (%.0f/s), %" PRIu64 " new failures",
            floor(100 * fmin(1, stress->seconds / stress->options.seconds)),
            left / SECONDS_PER_HOUR, left % SECONDS_PER_HOUR / SECONDS_PER_MINUTE,
            left % SECONDS_PER_MINUTE, launches, (double)launches / fmax(1, stress->seconds),
            stress_new_failures(stress));
    fflush(stderr);
}

void progress_note(struct stress *stress, uint64_t start_ns)
{
    const uint64_t lines_before = (uint64_t)stress->seconds / SECONDS_PER_LOG_LINE;
    stress->seconds = (double)(clock_now_ns() - start_ns) / NS_PER_SECOND;
    if (terminal_is_interactive(stderr)) {
        show_line(stress);
        return;
    }
    if ((uint64_t)stress->seconds / SECONDS_PER_LOG_LINE == lines_before ||
        stress->seconds >= stress->options.seconds)
        return;
    for (size_t i = 0; i < stress->tally_count; i++)
        summary_print_rates(stress, &stress->tallies[i], stderr);
}

/* SPDX-License-Identifier: MIT */
/* Reads and judges a record that must pass. Prints nanoseconds, launches and peak resident bytes.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "common/clock.h"
#include "common/size.h"
#include "driver/judge/judge.h"

int main(int argc, char **argv)
{
    struct error error = {"usage: judge_record EXPECTED_FOLDER RECORD"};
    struct judge *judge =
        argc == 3 ? judge_load(&(struct judge_options){.expected_folder = argv[1]}, &error) : NULL;
    if (!judge) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    struct verdict verdict;
    uint64_t start_ns = clock_now_ns();
    judge_record(judge, argv[2], &verdict);
    uint64_t elapsed_ns = clock_now_ns() - start_ns;

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%" PRIu64 " %zu %" PRIu64 "\n", elapsed_ns, verdict.launch_count,
           usage.ru_maxrss * KIB);
    bool passed = verdict.status == STATUS_PASS;
    if (!passed)
        fprintf(stderr, "%s: %s\n", status_name(verdict.status),
                verdict.finding_count ? verdict.findings[0].message : verdict.reason);
    verdict_free(&verdict);
    judge_free(judge);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

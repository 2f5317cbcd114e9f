/* SPDX-License-Identifier: MIT */
#include "driver/run/job.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    OPEN_FOLDERS = 8
};

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void job_remove_files(const struct job *job)
{
    if (job->folder)
        nftw(job->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void job_free(struct job *job)
{
    if (!job)
        return;
    verdict_free(&job->verdict);
    timeline_free(job->timeline);
    free(job->folder);
    free(job->record_path);
    free(job->kernel_log);
    free(job->stop_reason);
    free(job);
}

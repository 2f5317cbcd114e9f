/* SPDX-License-Identifier: MIT */
#include "driver/run/job.h"

#include <stdlib.h>

#include "driver/base/file.h"

void job_remove_files(const struct job *job)
{
    if (job->folder)
        folder_remove(job->folder);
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

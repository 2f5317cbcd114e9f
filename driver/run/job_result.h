/* SPDX-License-Identifier: MIT */
/* What results.json keeps of a job that has ended. */
#ifndef DRIVER_RUN_JOB_RESULT_H
#define DRIVER_RUN_JOB_RESULT_H

#include "driver/report/results.h"
#include "driver/run/job.h"
#include "driver/run/settings.h"

void job_result(const struct job *job, const struct run_settings *settings, struct result *result);
/* Its record's path below the results folder, or NULL. It lives as long as the job. */
const char *job_relative_record(const struct job *job);

#endif

/* The doctor's last check: running the collector long enough to find counters that never run. */
#pragma once

#include "cmd/doctor/findings.h"
#include "cmd/survey/survey.h"

/* Lists the signals by status. After a failure, its own or an earlier check's, it lists them as
 * planned. */
void doctor_run_trial(const struct survey *survey, struct findings *f);

/* The doctor's checks of the CPUs. */
#pragma once

#include "cmd/doctor/findings.h"
#include "cmd/survey/survey.h"

/* What they are, and which PMUs they have. */
void doctor_check_cpus(const struct survey *survey, struct findings *f);

/* Opens a counter on each CPU of the plan. */
void doctor_check_permission(const struct survey *survey, struct findings *f);

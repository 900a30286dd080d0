/* The checks of `memstall doctor`: what this host can count, what is in the way, and the remedy. */
#pragma once

#include "cmd/doctor/findings.h"
#include "cmd/survey/survey.h"

/* Tries each thing that the daemon needs, and then the collector itself for a moment. */
void doctor_run(const struct survey *survey, struct findings *f);

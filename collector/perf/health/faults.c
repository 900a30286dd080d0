#include "collector/perf/health/faults.h"

const struct fault_description fault_descriptions[FAULT_COUNT] = {
    [FAULT_NONE] = {STATUS_COUNTING, false, ""},
    [FAULT_NOT_YET_COUNTED] = {STATUS_UNCONFIRMED, false,
                               "one of its events has not counted yet, and a hypervisor may filter "
                               "it; the series begin with the first count"},
    [FAULT_NEVER_COUNTED] = {STATUS_UNCONFIRMED, false,
                             "one of its events has never counted: either that has not happened, "
                             "or a hypervisor filters it; the series begin with the first count"},
    [FAULT_FILTERED] = {STATUS_IMPLAUSIBLE, false,
                        "the hypervisor filters one of its events, or the PMU lacks it: it runs "
                        "and counts nothing; use an instance type with more of the PMU, such as a "
                        "whole socket"},
    [FAULT_FELL_SILENT] = {STATUS_IMPLAUSIBLE, true,
                           "one of its events has stopped counting, as after a move to a host "
                           "whose hypervisor filters it; the series resume with the next count"},
    [FAULT_BESIDE_CGROUP_EVENTS] = {STATUS_UNSUPPORTED, true,
                                    "beside the kernel's cgroup events, this kernel would put its "
                                    "events on counters that cannot count them; allow BPF, or set "
                                    "cgroups.mode: off"},
    [FAULT_GUEST_HAS_PMU] = {STATUS_UNSUPPORTED, true,
                             "with KVM's mediated PMU the host cannot count a virtual machine's "
                             "work, so CPUs that run one, and the cgroups that run there, have no "
                             "series; count inside the machine, or turn enable_mediated_pmu off"},
    [FAULT_MISPLACED] = {STATUS_IMPLAUSIBLE, true,
                         "DRAM loads or stalls do not agree with L3 misses on some CPU, as when "
                         "another program pushes events onto counters that cannot count them; "
                         "counting resumes by itself when they agree"},
    [FAULT_TOO_HIGH] = {STATUS_IMPLAUSIBLE, true,
                        "a count was higher than any hardware could reach, as when another program "
                        "writes to the counters; that period is left out"},
    [FAULT_BARELY_COUNTS] = {STATUS_IMPLAUSIBLE, true,
                             "the PMU counts next to nothing on a busy CPU, as broken virtual PMUs "
                             "do; check the hypervisor's PMU support"},
    [FAULT_STARVED] = {STATUS_STARVED, true,
                       "another program, or the hypervisor, holds the counters on at least one "
                       "CPU; counting resumes by itself when one is free"},
};

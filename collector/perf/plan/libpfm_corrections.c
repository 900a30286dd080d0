#include "collector/perf/plan/libpfm_corrections.h"

#define HASWELL "hsw hsw_ep bdw bdw_ep"
#define SKYLAKE "skl skx clx"
#define ICE_LAKE "icl icx"
#define GOLDEN_COVE "spr emr gnr adl_glc"

/* Found by comparing libpfm4 4.13, and its source of October 2024, with Intel's perfmon tables.
 * tests/e2e/test_event_sweep.py does that for the installed version. */
const struct libpfm_correction libpfm_corrections[] = {
    {HASWELL, "L2_RQSTS", "DEMAND_DATA_RD_HIT", 0xc124},
    {HASWELL, "L2_RQSTS", "RFO_HIT", 0xc224},
    {HASWELL, "L2_RQSTS", "CODE_RD_HIT", 0xc424},
    {HASWELL, "L2_RQSTS", "L2_PF_HIT", 0xd024},
    {HASWELL, "L2_RQSTS", "L2_PF_MISS", 0x3024},
    {HASWELL, "UOPS_RETIRED", "TOTAL_CYCLES", 0x108001c2},
    {SKYLAKE, "UOPS_RETIRED", "STALL_CYCLES", 0x18002c2},
    {SKYLAKE, "UOPS_RETIRED", "TOTAL_CYCLES", 0x108002c2},
    {ICE_LAKE, "MEM_LOAD_MISC_RETIRED", "UC", 0x4d4},
    {ICE_LAKE " " GOLDEN_COVE " adl_grt", "INST_RETIRED", "ANY", 0xc0},
    {ICE_LAKE " " GOLDEN_COVE, "TOPDOWN", "BACKEND_BOUND_SLOTS", 0x2a4},
    {GOLDEN_COVE " adl_grt", "CPU_CLK_UNHALTED", "THREAD", 0x3c},
    {GOLDEN_COVE, "TOPDOWN", "BAD_SPEC_SLOTS", 0x4a4},
    {GOLDEN_COVE, "TOPDOWN", "BR_MISPREDICT_SLOTS", 0x8a4},
    {GOLDEN_COVE, "TOPDOWN", "MEMORY_BOUND_SLOTS", 0x10a4},
    {GOLDEN_COVE, "INT_MISC", "UNKNOWN_BRANCH_CYCLES", 0x40ad, 0x7},
    {GOLDEN_COVE, "UOPS_RETIRED", "MS", 0x4c2, 0x8},
    {GOLDEN_COVE, "MEM_TRANS_RETIRED", "STORE_SAMPLE", 0x2cd},
    {"spr emr", "ARITH", "IDIV_ACTIVE", 0x10008b0},
    {"spr emr", "ARITH", "INT_DIVIDER_ACTIVE", 0x10008b0},
    {"spr emr gnr", "EXE", "AMX_BUSY", 0x2b7},
    {"gnr", "FRONTEND_RETIRED", "MISP_ANT", 0x2c6, 0x9},
    {"adl_glc", "INST_RETIRED", "PREC_DIST", 0x100},
    {"adl_glc", "CPU_CLK_UNHALTED", "REF_TSC", 0x300},
    {"adl_glc", "CPU_CLK_UNHALTED", "DISTRIBUTED", 0x2ec},
    {"adl_glc", "CPU_CLK_UNHALTED", "C01", 0x10ec},
    {"adl_glc", "CPU_CLK_UNHALTED", "C02", 0x20ec},
    {"adl_glc", "CPU_CLK_UNHALTED", "PAUSE", 0x40ec},
    {"adl_glc", "CPU_CLK_UNHALTED", "PAUSE_INST", 0x10440ec},
    {"adl_glc", "CPU_CLK_UNHALTED", "C0_WAIT", 0x70ec},
    {"adl_glc", "MEM_TRANS_RETIRED", "LOAD_LATENCY_GT_512", 0x1cd, 0x200},
    {"adl_grt", "CPU_CLK_UNHALTED", "CORE", 0x3c},
    {"ivb ivb_ep", "MOVE_ELIMINATION", "INT_ELIMINATED", 0x158},
    {"ivb ivb_ep", "MOVE_ELIMINATION", "INT_NOT_ELIMINATED", 0x458},
    {"ivb_ep", "MEM_LOAD_UOPS_LLC_MISS_RETIRED", "LOCAL_DRAM", 0x3d3},
    {"glm", "CPU_CLK_UNHALTED", "CORE_P", 0x3c},
    {"glm", "CPU_CLK_UNHALTED", "REF", 0x13c},
    {0},
};

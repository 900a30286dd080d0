"""The catalog's encodings against libpfm4's, for the CPUs that the installed version knows."""
import ctypes
import os
from unittest import mock

import pytest

from event_names import MICROARCHS, catalog, core_events

PRIVILEGE_AND_ENABLE_BITS = 0x530000

# libpfm4 gives Intel's fixed-counter events placeholder codes, or lacks their names. Linux wants
# the architectural codes, which libpfm4 has under these names.
INTEL = {
    "CPU_CLK_UNHALTED.THREAD": "UNHALTED_CORE_CYCLES",
    "INST_RETIRED.ANY": "INSTRUCTION_RETIRED",
}
FILLS = "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:"
REFILLS = "DATA_CACHE_REFILLS_FROM_SYSTEM:"
ZEN2_MISSES = REFILLS + "LS_MABRESP_LCL_DRAM:LS_MABRESP_RMT_DRAM:LS_MABRESP_RMT_CACHE"
ZEN3_MISSES = FILLS + "MEM_IO_LCL:MEM_IO_RMT:EXT_CACHE_LCL:EXT_CACHE_RMT"
ZEN4_CACHES = FILLS + "NEAR_CACHE_NEAR_FAR:FAR_CACHE_NEAR_FAR"
ZEN4_MISSES = ZEN4_CACHES + ":DRAM_IO_NEAR:DRAM_IO_FAR:ALT_MEM_NEAR_FAR"
ZEN5_CACHES = FILLS + "NEAR_FAR_CACHE_NEAR:NEAR_FAR_CACHE_FAR"
ZEN5_MISSES = ZEN5_CACHES + ":DRAM_IO_NEAR:DRAM_IO_FAR:ALT_MEM_NEAR_FAR"
TLB = "L1_DTLB_MISS" + ":TLB_RELOAD_4K_L2_{0}:TLB_RELOAD_2M_L2_{0}:TLB_RELOAD_1G_L2_{0}" \
    ":TLB_RELOAD_COALESCED_PAGE_{0}"
ITLB = "L1_ITLB_MISS_L2_ITLB_MISS:IF4K:IF2M:IF1G"
L2_STATUS = "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:"
STALLS_1 = ("DISPATCH_RESOURCE_STALL_CYCLES_1:c=1:INT_PHY_REG_FILE_RSRC_STALL:LOAD_QUEUE_RSRC_STALL"
            ":STORE_QUEUE_RSRC_STALL:TAKEN_BRANCH_BUFFER_RSRC_STALL:FP_REG_FILE_RSRC_STALL")
ZEN2_STALLS_1 = (STALLS_1 + ":INT_SCHEDULER_MISC_RSRC_STALL:FP_SCHEDULER_FILE_RSRC_STALL"
                 ":FP_MISC_FILE_RSRC_STALL")
# The catalog has Linux's names for Zen's events, and libpfm4 has its own.
ZEN = {
    "ls_not_halted_cyc": "CYCLES_NOT_IN_HALT",
    "ex_ret_instr": "RETIRED_INSTRUCTIONS",
    "ex_ret_brn": "RETIRED_BRANCH_INSTRUCTIONS",
    "ex_ret_brn_misp": "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED",
    "ex_ret_brn_tkn": "RETIRED_TAKEN_BRANCH_INSTRUCTIONS",
    "ex_no_retire.load_not_complete": "CYCLES_NO_RETIRE:NOT_COMPLETE_MISSING_LOAD",
    "de_no_dispatch_per_slot.backend_stalls": "DISPATCH_STALLS_1:BE_STALLS",
    "ic_cache_fill_l2": "INSTRUCTION_CACHE_REFILLS_FROM_L2",
    "ic_cache_fill_sys": "INSTRUCTION_CACHE_REFILLS_FROM_SYSTEM",
    "ic_tag_hit_miss.instruction_cache_miss": "IC_TAG_HIT_MISS:IC_MISS",
    "l2_cache_req_stat.ic_fill_miss": L2_STATUS + "IC_FILL_MISS",
    "l2_cache_req_stat.ic_dc_miss_in_l2": L2_STATUS + "IC_FILL_MISS:LS_RD_BLK_C",
    "l2_cache_req_stat.ls_rd_blk_c": L2_STATUS + "LS_RD_BLK_C",
    "l2_pf_miss_l2_l3": "L2_PREFETCH_MISS_L3:ANY",
    "l2_pf_miss_l2_l3.all": "L2_PREFETCH_MISS_L3:L2_STREAM:L2_NEXT_LINE:L2_UP_DOWN:L2_BURST"
                            ":L2_STRIDE:L1_STREAM:L1_STRIDE:L1_REGION",
    "l2_fill_rsp_src.all": "L2_FILL_RESPONSE_SRC:LOCAL_CCX:NEAR_FAR_CACHE_NEAR:DRAM_IO_NEAR"
                           ":NEAR_FAR_CACHE_FAR:DRAM_IO_FAR:ALT_MEM_NEAR_FAR",
    "DISPATCH_RESOURCE_STALL_CYCLES_1:umask=0xff:cmask=1": ZEN2_STALLS_1,
    "de_dis_dispatch_token_stalls1:umask=0xff:cmask=1": ZEN2_STALLS_1,
    "de_dis_dispatch_token_stalls0:umask=0x7f:cmask=1":
        "DISPATCH_RESOURCE_STALL_CYCLES_0:ALU_TOKEN_STALL:c=1",
    "de_dis_dispatch_token_stalls2:umask=0x3f:cmask=1":
        "DISPATCH_RESOURCE_STALL_CYCLES_2:c=1:RETIRE_TOKEN_STALL"
        + "".join(f":INT_SCHEDULER_{n}_TOKEN_STALL" for n in range(4)),
    "bp_l1_tlb_miss_l2_tlb_miss": ITLB,
    "bp_l1_tlb_miss_l2_tlb_miss.all": ITLB + ":COALESCED4K",
    "ls_alloc_mab_count": "ALLOC_MAB_COUNT",
    "ls_alloc_mab_count:cmask=1": "ALLOC_MAB_COUNT:c=1",
    "ls_dispatch:umask=0x07": "LS_DISPATCH:LD_DISPATCH:STORE_DISPATCH:LD_ST_DISPATCH",
    "ls_l1_d_tlb_miss:umask=0x0f": TLB.format("HIT"),
    "ls_l1_d_tlb_miss:umask=0xf0": TLB.format("MISS"),
    "ls_l1_d_tlb_miss.all_l2_miss": TLB.format("MISS"),
    "ls_refills_from_sys.ls_mabresp_lcl_dram": REFILLS + "LS_MABRESP_LCL_DRAM",
    "ls_refills_from_sys.ls_mabresp_rmt_dram": REFILLS + "LS_MABRESP_RMT_DRAM",
    "ls_refills_from_sys.ls_mabresp_rmt_cache": REFILLS + "LS_MABRESP_RMT_CACHE",
    "ls_refills_from_sys:umask=0x58": ZEN2_MISSES,
    "ls_refills_from_sys:umask=0x5a": ZEN2_MISSES + ":LS_MABRESP_LCL_CACHE",
    "ls_refills_from_sys:umask=0x5b": ZEN2_MISSES + ":LS_MABRESP_LCL_CACHE:MABRESP_LCL_L2",
    "ls_dmnd_fills_from_sys.mem_io_local": FILLS + "MEM_IO_LCL",
    "ls_dmnd_fills_from_sys.mem_io_remote": FILLS + "MEM_IO_RMT",
    "ls_dmnd_fills_from_sys.ext_cache_local:ext_cache_remote":
        FILLS + "EXT_CACHE_LCL:EXT_CACHE_RMT",
    "ls_dmnd_fills_from_sys:umask=0x5c": ZEN3_MISSES,
    "ls_dmnd_fills_from_sys:umask=0x5e": ZEN3_MISSES + ":INT_CACHE",
    "ls_dmnd_fills_from_sys:umask=0x5f": ZEN3_MISSES + ":INT_CACHE:LCL_L2",
    "ls_dmnd_fills_from_sys.dram_io_near": FILLS + "DRAM_IO_NEAR",
    "ls_dmnd_fills_from_sys.dram_io_far": FILLS + "DRAM_IO_FAR",
    "ls_dmnd_fills_from_sys.near_cache:far_cache": ZEN4_CACHES,
    "ls_dmnd_fills_from_sys:umask=0xdc": ZEN4_MISSES,
    "ls_dmnd_fills_from_sys:umask=0xde": ZEN4_MISSES + ":LOCAL_CCX",
    "ls_dmnd_fills_from_sys:umask=0xdf": ZEN4_MISSES + ":LOCAL_CCX:LCL_L2",
}
SPELLINGS = {
    # libpfm4 has only the older of Intel's two names for each of these.
    "broadwellx": {"CYCLE_ACTIVITY.STALLS_MEM_ANY": "CYCLE_ACTIVITY:STALLS_LDM_PENDING",
                   "CYCLE_ACTIVITY.STALLS_L1D_MISS": "CYCLE_ACTIVITY:STALLS_L1D_PENDING",
                   "CYCLE_ACTIVITY.STALLS_L2_MISS": "CYCLE_ACTIVITY:STALLS_L2_PENDING"},
    "icelakex": {"LONGEST_LAT_CACHE.REFERENCE": "LONGEST_LAT_CACHE:REFERENCES"},
    "amdzen1": {"ls_dc_accesses": "DATA_CACHE_ACCESSES",
                "ls_mab_alloc.loads:stores": "MAB_ALLOCATION_BY_PIPE:DATA_PIPE:ST_PIPE",
                "de_dis_dispatch_token_stalls0:umask=0x7f:cmask=1":
                "DYNAMIC_TOKENS_DISPATCH_STALLS_CYCLES_0:c=1" + "".join(
                    f":{unit}_TOKEN_STALL"
                    for unit in ("RETIRE", "AGSQ", "ALU", "ALSQ3_0", "ALSQ3", "ALSQ2", "ALSQ1"))},
    "amdzen3": {"l2_pf_miss_l2_l3": "L2_PREFETCH_MISS_L3:L2_HW_PREFETCHER:L1_HW_PREFETCHER",
                "de_dis_dispatch_token_stalls1:umask=0xff:cmask=1":
                STALLS_1 + ":FP_SCHEDULER_RSRC_STALL:FP_FLUSH_RECOVERY_STALL"},
    "amdzen5": {"ls_dmnd_fills_from_sys.near_cache:far_cache": ZEN5_CACHES,
                "ls_dmnd_fills_from_sys:umask=0xdc": ZEN5_MISSES,
                "ls_dmnd_fills_from_sys:umask=0xde": ZEN5_MISSES + ":LOCAL_CCX",
                "ls_dmnd_fills_from_sys:umask=0xdf": ZEN5_MISSES + ":LOCAL_CCX:LCL_L2"},
}

# What libpfm4 gives instead; None where it has no such event.
DIFFERENCES = {
    # It has event 0x00, which Linux would take for a fixed counter's code. Intel's table has 0xa4.
    ("icelake", "TOPDOWN.BACKEND_BOUND_SLOTS"): 0x200,
    ("icelakex", "TOPDOWN.BACKEND_BOUND_SLOTS"): 0x200,
    ("sapphirerapids", "TOPDOWN.BACKEND_BOUND_SLOTS"): 0x200,
    ("emeraldrapids", "TOPDOWN.BACKEND_BOUND_SLOTS"): 0x200,
    ("graniterapids", "TOPDOWN.BACKEND_BOUND_SLOTS"): 0x200,
    # It has Linux's code for a field of the PERF_METRICS register, not the general counter's event.
    ("alderlake-p", "TOPDOWN.BACKEND_BOUND_SLOTS"): 0x8300,
    # Linux's "all" masks also set bits that no single source has.
    ("amdzen2", "bp_l1_tlb_miss_l2_tlb_miss"): 0x0785,
    ("amdzen3", "bp_l1_tlb_miss_l2_tlb_miss"): 0x0785,
    ("amdzen1", "l2_pf_miss_l2_l3"): 0x3f72,
    ("amdzen2", "l2_pf_miss_l2_l3"): 0x1f72,
    # It names fewer of the causes of a stall than Linux's table.
    ("amdzen2", "de_dis_dispatch_token_stalls0:umask=0x7f:cmask=1"): 0x10008af,
    ("amdzen3", "de_dis_dispatch_token_stalls1:umask=0xff:cmask=1"): 0x100f7ae,
    ("amdzen3", "de_dis_dispatch_token_stalls2:umask=0x3f:cmask=1"): 0x1002faf,
    # Only Linux's table lists them.
    ("amdzen5", "ex_no_retire.load_not_complete"): None,
    ("amdzen2", "ls_dc_accesses"): None,
}


class Encoding(ctypes.Structure):
    _fields_ = [("codes", ctypes.POINTER(ctypes.c_uint64)), ("fstr", ctypes.c_void_p),
                ("size", ctypes.c_size_t), ("count", ctypes.c_int), ("idx", ctypes.c_int)]


@pytest.fixture(scope="module")
def encode():
    library = ctypes.CDLL("libpfm.so.4")
    with mock.patch.dict(os.environ, LIBPFM_ENCODE_INACTIVE="1"):
        assert library.pfm_initialize() == 0

    def config_of(pmu, name):
        codes = (ctypes.c_uint64 * 4)()
        result = Encoding(codes=codes, count=len(codes), size=ctypes.sizeof(Encoding))
        user_and_kernel, no_os = 0x9, 0
        if library.pfm_get_os_event_encoding(f"{pmu}::{name}".encode(), user_and_kernel, no_os,
                                             ctypes.byref(result)) != 0:
            return None
        # On Arm, the top bits choose exception levels.
        return codes[0] & (0xffff if pmu.startswith("arm") else ~PRIVILEGE_AND_ENABLE_BITS)
    return config_of


@pytest.mark.parametrize("microarch", MICROARCHS)
def test_encodings(encode, microarch):
    pmu = catalog()["cores"][microarch]["libpfm_pmu"]
    spellings = {**INTEL, **ZEN, **SPELLINGS.get(microarch, {})}

    def theirs(event):
        plain = event["name"].replace(".", ":").replace("cmask=", "c=")
        return encode(pmu, spellings.get(event["name"], plain))

    events = core_events(microarch, for_libpfm=True)
    if not pmu or all(theirs(event) is None for event in events):
        pytest.skip(f"this libpfm4 has no table for {microarch}")
    assert {event["name"]: theirs(event) for event in events if theirs(event) not in (
        event["config"], DIFFERENCES.get((microarch, event["name"]), event["config"]))} == {}

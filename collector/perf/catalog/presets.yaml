# PAPI's presets, whatever the core. A core's own file may give events for any of them.

# Those that are one of our signals.
signals:
  PAPI_TOT_CYC: cycles
  PAPI_TOT_INS: instructions
  PAPI_LD_INS: loads
  PAPI_SR_INS: stores
  PAPI_L1_DCA: l1d_accesses
  PAPI_L1_DCM: l1d_misses
  PAPI_L1_LDM: l1d_misses
  PAPI_L1_ICM: l1i_misses
  PAPI_L2_DCM: l2_misses
  PAPI_L2_LDM: l2_misses
  PAPI_L3_DCA: l3_accesses
  PAPI_L3_DCR: l3_accesses
  PAPI_L3_DCM: l3_misses
  PAPI_L3_LDM: l3_misses
  PAPI_TLB_DM: dtlb_misses
  PAPI_TLB_IM: itlb_misses
  PAPI_RES_STL: dispatch_stall_cycles
  PAPI_MEM_SCY: memory_stall_cycles
  PAPI_MEM_RCY: memory_stall_cycles

# The rest, with the answer on a core whose file has no events for them.
others:
  - names: [PAPI_L1_DCH, PAPI_L1_DCR, PAPI_L1_DCW, PAPI_L1_ICA, PAPI_L1_ICH, PAPI_L1_ICR,
            PAPI_L1_ICW, PAPI_L1_STM, PAPI_L1_TCA, PAPI_L1_TCH, PAPI_L1_TCM, PAPI_L1_TCR,
            PAPI_L1_TCW, PAPI_LST_INS]
    note: >-
      The catalog has no event for this preset on this CPU. The nearest signals are loads, stores,
      l1d_accesses, l1d_misses and l1i_misses.
  - names: [PAPI_L2_DCA, PAPI_L2_DCH, PAPI_L2_DCR, PAPI_L2_DCW, PAPI_L2_ICA, PAPI_L2_ICH,
            PAPI_L2_ICM, PAPI_L2_ICR, PAPI_L2_ICW, PAPI_L2_STM, PAPI_L2_TCA, PAPI_L2_TCH,
            PAPI_L2_TCM, PAPI_L2_TCR, PAPI_L2_TCW]
    note: >-
      The catalog has no event for this preset on this CPU. The nearest signals are l1d_misses and
      l1i_misses, for what reaches L2, and l2_misses.
  - names: [PAPI_L3_DCH, PAPI_L3_DCW, PAPI_L3_ICA, PAPI_L3_ICH, PAPI_L3_ICM, PAPI_L3_ICR,
            PAPI_L3_ICW, PAPI_L3_STM, PAPI_L3_TCA, PAPI_L3_TCH, PAPI_L3_TCM, PAPI_L3_TCR,
            PAPI_L3_TCW]
    note: >-
      The catalog has no event for this preset on this CPU. The nearest signals are l3_accesses,
      l3_misses, shared_l3_accesses and shared_l3_misses.
  - names: [PAPI_TLB_TL, PAPI_TLB_SD]
    note: >-
      The catalog has no event for this preset on this CPU. The nearest signals are dtlb_misses and
      itlb_misses.
  - names: [PAPI_MEM_WCY, PAPI_STL_ICY, PAPI_STL_CCY, PAPI_FUL_ICY, PAPI_FUL_CCY, PAPI_FP_STAL,
            PAPI_BRU_IDL, PAPI_FXU_IDL, PAPI_FPU_IDL, PAPI_LSU_IDL]
    note: >-
      The catalog has no event for this preset on this CPU. The nearest signals are
      dispatch_stall_cycles and memory_stall_cycles.
  - names: [PAPI_BR_CN, PAPI_BR_INS, PAPI_BR_MSP, PAPI_BR_NTK, PAPI_BR_PRC, PAPI_BR_TKN,
            PAPI_BR_UCN, PAPI_BTAC_M, PAPI_CA_CLN, PAPI_CA_INV, PAPI_CA_ITV, PAPI_CA_SHR,
            PAPI_CA_SNP, PAPI_CSR_FAL, PAPI_CSR_SUC, PAPI_CSR_TOT, PAPI_DP_OPS, PAPI_FAD_INS,
            PAPI_FDV_INS, PAPI_FMA_INS, PAPI_FML_INS, PAPI_FNV_INS, PAPI_FP_INS, PAPI_FP_OPS,
            PAPI_FSQ_INS, PAPI_HP_OPS, PAPI_HW_INT, PAPI_INT_INS, PAPI_PRF_DM, PAPI_REF_CYC,
            PAPI_SP_OPS, PAPI_SYC_INS, PAPI_TOT_IIS, PAPI_VEC_DP, PAPI_VEC_HP, PAPI_VEC_INS,
            PAPI_VEC_SP]
    note: >-
      The catalog has no event for this preset on this CPU. Name a native event instead;
      `memstall events --native PATTERN` finds them.

"""Configurations that several of the guest's tests use."""

# With two general counters, one of which counts instructions, the three below must take turns.
ROTATING = """
interval: 500ms
signals: [cycles, instructions, page_faults, context_switches]
max_counters: 2
custom_signals:
  - {name: user_instructions, event: armv8_pmuv3/event=0x08/u}
  - {name: kernel_instructions, event: armv8_pmuv3/event=0x08/k}
  - {name: user_cycles, event: armv8_pmuv3/event=0x11/u}
cgroups: {min_age: 0s}
"""

# Which counters Linux lets an event take, which is not always what the vendor allows. The rows
# follow the intel_*_event_constraints tables of arch/x86/events/intel/core.c in Linux 6.12. The
# first row that matches decides. Linux confines no general event on the Atom cores.

- cores: [core2]
  constraints:
    - {codes: 0x10, counters: 0}
    - {codes: 0x11-0x13, counters: 1}
    - {codes: 0x14, counters: 0}
    - {codes: 0x18, counters: 0}
    - {codes: 0x19, counters: 1}
    - {codes: 0xa1, counters: 0}
    - {codes: 0xc9, counters: 0}
    - {codes: 0xcb, counters: 0}

- cores: [haswells]
  constraints:
    - {codes: 0x48, umask: 0x1, counters: 2}

- cores: [haswell, haswellx]
  constraints:
    - {codes: 0xc0, umask: 0x1, counters: 1}
    - {codes: 0xcd, counters: 3}
    - {codes: 0xa3, umask: 0x8, counters: 2}
    - {codes: 0xa3, umask: 0xc, counters: 2}
    - {codes: 0xa3, umask: 0x4, counters: 0-3}
    - {codes: 0xd0-0xd3, counters: 0-3}

- cores: [broadwellx]
  constraints:
    - {codes: 0xa3, umask: 0x8, umask_bits: 0x8, counters: 2}

# 0xd3 is left out.
- cores: [broadwellx, skylakes]
  constraints:
    - {codes: 0xd0-0xd2, counters: 0-3}
    - {codes: 0xcd, counters: 0-3}

- cores: [skylakes]
  constraints:
    - {codes: 0xc0, umask: 0x1, counters: 1}
    - {codes: 0xc6, counters: 0-3}

- cores: [icelakes]
  constraints:
    - {codes: 0x03-0x0a, counters: 0-3}
    - {codes: 0x1f-0x28, counters: 0-3}
    - {codes: 0x32, counters: 0-3}
    - {codes: 0x48-0x56, counters: 0-3}
    - {codes: 0x60-0x8b, counters: 0-3}
    - {codes: 0xa3, umask: 0x4, counters: 0-7}
    - {codes: 0xa3, umask: 0x10, counters: 0-7}
    - {codes: 0xa3, umask: 0x14, counters: 0-7}
    - {codes: 0xa3, counters: 0-3}
    - {codes: 0xa8-0xb0, counters: 0-3}
    - {codes: 0xb7-0xbd, counters: 0-3}
    - {codes: 0xd0-0xe6, counters: 0-3}
    - {codes: 0xef-0xf4, counters: 0-3}

- cores: [golden_coves]
  constraints:
    - {codes: 0x2e, counters: 0-7}
    - {codes: 0x3c, counters: 0-7}
    - {codes: 0x01-0x8f, counters: 0-3}
    - {codes: 0xa3, umask: 0x1, counters: 0-3}
    - {codes: 0xa3, umask: 0x2, counters: 0-3}
    - {codes: 0xa3, umask: 0x8, counters: 0-3}
    - {codes: 0xa4, umask: 0x4, counters: 0}
    - {codes: 0xa4, umask: 0x8, counters: 0}
    - {codes: 0xcd, umask: 0x2, counters: 0}
    - {codes: 0xce, counters: 0}
    - {codes: 0xd0-0xdf, counters: 0-3}

- cores: [lion_coves]
  constraints:
    - {codes: 0x20, counters: 0-3}
    - {codes: 0x2a-0x2b, umask: 0x1, counters: 0-3}
    - {codes: 0x48, umask: 0x1, counters: 2}
    - {codes: 0x75, umask: 0x1, counters: 2}
    - {codes: 0xa3, umask: 0x8, counters: 2}
    - {codes: 0xa3, umask: 0xc, counters: 2}
    - {codes: 0xa4, umask: 0x4, counters: 0}
    - {codes: 0xa4, umask: 0x8, counters: 0}
    - {codes: 0xa4, umask: 0x10, counters: 3}
    - {codes: 0xb1, umask: 0x1, counters: 3}
    - {codes: 0xcd, umask: 0x1, counters: 2-9}
    - {codes: 0xcd, umask: 0x2, counters: 0-1}
    - {codes: 0xd0, umask: 0x87, counters: 0-9}
    - {codes: 0xd0-0xdf, counters: 0-3}
    - {codes: 0xe0, umask: 0x0, counters: 0-3}

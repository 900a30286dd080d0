/* The table of native events, and the names by which it refers to the models. */
#pragma once

#include <stdint.h>

enum model_set {
    CORE2 = 1 << 0,
    HSW = 1 << 1,
    HSX = 1 << 2,
    BDX = 1 << 3,
    SKL = 1 << 4,
    SKX = 1 << 5,
    CLX = 1 << 6,
    ICX = 1 << 7,
    SPR = 1 << 8,
    EMR = 1 << 9,
    GNR = 1 << 10,
    SRF = 1 << 11,
    ADL_P = 1 << 12,
    ADL_E = 1 << 13,
    K10 = 1 << 14,
    ZEN2 = 1 << 15,
    ZEN3 = 1 << 16,
    ZEN4 = 1 << 17,
    ZEN5 = 1 << 18,
    N1 = 1 << 19,
    V1 = 1 << 20,
    N2 = 1 << 21,
    V2 = 1 << 22,

    HASWELLS = HSW | HSX | BDX,
    SKYLAKES = SKL | SKX | CLX,
    COVES = SPR | EMR | GNR | ADL_P,
    ATOMS = SRF | ADL_E,
    INTELS = CORE2 | HASWELLS | SKYLAKES | ICX | COVES | ATOMS,
    ZENS = ZEN2 | ZEN3 | ZEN4 | ZEN5,
    ARMS = N1 | V1 | N2 | V2,

    HAS_SMT = HASWELLS | SKYLAKES | ICX | COVES | ZENS,
    SHARES_SLOTS = ICX | COVES, /* busy siblings each count half of the core's slots */
    SMT_ERRATUM = HSW | HSX,    /* retired-memory events halve the usable counters */
};

struct native_event {
    const char *name;
    uint64_t config;
    /* Signals to add up. A number, or "width" for the pipeline's, multiplies the next one. */
    const char *counts;
    unsigned models;
    uint32_t counters_smt, counters_no_smt; /* 0 for any general counter */
};

/* Both end with an empty row. In the second, the bits of a unit mask may be combined. */
extern const struct native_event native_events[], native_umask_bits[];

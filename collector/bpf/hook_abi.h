/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the scheduler hook and the sampler share. */
#pragma once

#include <linux/types.h>

#define HOOK_MAX_EVENTS 64
#define HOOK_MAX_GROUPS 48
#define HOOK_ANCESTORS 6
#define HOOK_UNKNOWN_CGROUP (~0ULL) /* no cgroup has this id, so its work goes to the root */
#define HOOK_MOVE_SLOTS 256
#define HOOK_MOVES_KEPT 4
#define HOOK_BUDGET_SHIFT 20 /* a budget is a share of time, in units of 2^-20 */

/* Fixed while the hook is loaded. */
struct hook_params {
    __u32 n_cpus;      /* one more than the highest possible CPU */
    __u32 n_slots;     /* events for each CPU */
    __u32 tally_words; /* length of hook_tally.words */
    __u32 max_tallies; /* cgroup tallies in each half, over all CPUs */
    __u32 cgroup_v1;   /* follow the v1 hierarchy that has perf_event, not v2 */
};

/* Tallies that each CPU always has. */
enum hook_spare {
    HOOK_CGROUP,    /* not a spare: a cgroup's tally */
    HOOK_IDLE,      /* the idle task */
    HOOK_OVERFLOW,  /* cgroups that found the map full */
    HOOK_UNREAD,    /* counts of the turns that were not read, all together */
    HOOK_FOOTPRINT, /* what the hook itself counts while it reads; also in the other tallies */
    HOOK_SPARE_END,
};

struct hook_key {
    __u64 cgroup; /* 0 for a spare */
    __u32 cpu;
    __u32 spare;
};

/* The work of one cgroup on one CPU since the last drain. */
struct hook_tally {
    __u64 ns;         /* time on the CPU */
    __u64 unread_ns;  /* the part of it whose counts went to HOOK_UNREAD */
    __u64 reading_ns; /* the part of the rest that the hook spent on reading the counters */
    __u32 turns;
    __u32 groups_read; /* a bit for each rotating group, modulo 32, that has had a turn read */
    __u64 ancestors[HOOK_ANCESTORS]; /* the parent first; 0 past the root */
    /* For each group, in order: the time that it counted, then a count for each of its events. */
    __u64 words[];
};

#define HOOK_TALLY_SIZE(words) (sizeof(struct hook_tally) + (words) * sizeof(__u64))

/* The most that max_tallies may be: 56 MB for both halves, which with the per-CPU maps of 256 CPUs
 * stays under 64. The kernel adds at most 96 bytes to each for its header, key and buckets. */
static inline __u32 hook_most_tallies(__u32 words) {
    return (__u32)(56000000 / 2 / (HOOK_TALLY_SIZE(words) + 96));
}

/* A thread, or a whole process, was put in a cgroup. */
struct hook_move {
    __u64 number; /* among all the host's moves, from 1 */
    __u64 ns;
    __u32 process;
    __u32 thread; /* 0 for all of them */
    __u64 cgroup;
    __u64 ancestors[HOOK_ANCESTORS];
};

/* The last moves of the processes that share a slot. */
struct hook_history {
    __u64 count;
    struct hook_move ring[HOOK_MOVES_KEPT];
};

/* Every CPU reads this. The kernel makes one move at a time, so it has one writer. */
struct hook_moves {
    __u64 count;
    struct hook_history slots[HOOK_MOVE_SLOTS];
};

struct hook_slot {
    __u64 count;      /* the last reading */
    __u64 enabled_ns; /* leaders only */
    __u64 running_ns;
    __u8 group;
    __u8 is_leader;
    __u8 rotates;
    __u8 word; /* of its count; a leader's counted time is in the word before */
    __u32 padding;
};

struct hook_cpu {
    /* Set by the sampler. */
    __u32 n_slots;
    __u32 budget; /* 0 for no limit */

    /* Kept by the hook. */
    __u32 started;
    __u32 half;
    __u32 active_group; /* the rotating group that is enabled */
    __u32 in_window;    /* every switch reads the counters */
    __u32 turn_is_read; /* this turn began with a reading, and is owed one at its end */
    __u32 has_skipped;  /* some turn since the last command was not read */
    __u32 random;
    __u32 thread; /* the one that was last seen to arrive */
    __u64 owner;  /* the cgroup whose turn it is; 0 for idle */
    __u64 moves_seen;
    __u64 turn_start_ns;
    __u64 last_read_ns;
    __u64 half_start_ns;
    __u64 half_turns;
    __u64 credited_ns;
    __s64 window_credit_ns;
    __s64 long_turn_credit_ns;
    __u64 read_cost_ns; /* a running mean */
    __u64 spent_ns;     /* all the time spent in the hook */
    __u64 failed_reads;

    struct hook_slot slots[HOOK_MAX_EVENTS];
};

/* Each command ends the current turn with a reading. */
enum hook_command {
    HOOK_START,  /* begin, writing to the half in the argument */
    HOOK_FLIP,   /* go on in the half in the argument */
    HOOK_ROTATE, /* the group in the argument has been enabled in place of the active one */
    HOOK_STOP,
};

/* Where a spare tally is in their array. */
#define HOOK_SPARE_INDEX(cpu, half, spare) (((cpu)*2 + (half)) * (HOOK_SPARE_END - 1) + ((spare)-1))

#include "config/event_tables/table_signature.h"

/* perf's folder for an Intel CPU has a file of metrics with an abbreviation in its name. Its
 * folders for AMD have nothing of the kind, but each generation has events that no other has. */
static const struct {
    const char *family, *file, *event;
} signatures[] = {
    {"haswell", "hsw-metrics.json"},
    {"haswellx", "hsx-metrics.json"},
    {"broadwellx", "bdx-metrics.json"},
    {"skylake", "skl-metrics.json"},
    {"skylakex", "skx-metrics.json"},
    {"cascadelakex", "clx-metrics.json"},
    {"icelake", "icl-metrics.json"},
    {"icelakex", "icx-metrics.json"},
    {"tigerlake", "tgl-metrics.json"},
    {"sapphirerapids", "spr-metrics.json"},
    {"emeraldrapids", "emr-metrics.json"},
    {"graniterapids", "gnr-metrics.json"},
    {"sierraforest", "srf-metrics.json"},
    {"alderlake", "adl-metrics.json"},
    {"meteorlake", "mtl-metrics.json"},
    {"lunarlake", "lnl-metrics.json"},
    {"arrowlake", "arl-metrics.json"},
    {"amdzen1", .event = "ls_l1_d_tlb_miss.tlb_reload_32k_l2_hit"},
    {"amdzen2", .event = "ls_hw_pf_dc_fill.ls_mabresp_lcl_dram"},
    {"amdzen3", .event = "ls_any_fills_from_sys.mem_io_local"},
    {"amdzen4", .event = "l2_pf_hit_l2.l2_stream"},
    {"amdzen5", .event = "de_dispatch_stall_cycle_dynamic_tokens_part2.al_tokens"},
    {"amdzen6", .event = "l2_sys_bw.victim"},
};

int table_fail_without_evidence(const struct table_files *files, const struct table_cpu *cpu,
                                struct problem *problem) {
    if (!cpu->id[0])
        return problem_set(problem, -ENOENT,
                           "this CPU is unidentified, so no table is sure to fit");
    if (files->mapfile[0])
        return problem_set(problem, -ENOENT,
                           "%s has no table for this CPU (%s); use a newer "
                           "copy, or another folder",
                           files->top, cpu->id);
    if (cpu->microarch[0])
        return problem_set(problem, -ENOENT,
                           "nothing says that the files in %s are for this CPU; if they are, put "
                           "them in a folder named %s",
                           files->top, cpu->microarch);
    return problem_set(problem, -ENOENT,
                       "nothing says that the files in %s are for this CPU; add the mapfile.csv "
                       "that came with them or, if they are, one with the line %s,v1,.,core",
                       files->top, cpu->id);
}

static bool has_file_beside_chosen(const struct table_files *files, const char *name) {
    for (const struct table_file *file = files->at; file < files->at + files->n; file++)
        for (size_t i = 0; strcmp(file->name, name) == 0 && i < files->n; i++)
            if (files->at[i].is_chosen &&
                files->at[i].name - files->at[i].path == file->name - file->path &&
                strncmp(files->at[i].path, file->path, (size_t)(file->name - file->path)) == 0)
                return true;
    return false;
}

static bool has_event(const struct table_event *events, size_t n_events, const char *name) {
    for (size_t i = 0; i < n_events; i++)
        if (strcasecmp(events[i].name, name) == 0)
            return true;
    return false;
}

int table_check_signature(const struct table_files *files, const struct table_cpu *cpu,
                          const struct table_event *events, size_t n_events,
                          struct problem *problem) {
    const char *other = NULL;
    bool is_ours = false;
    for (size_t i = 0; files->evidence != EVIDENCE_MAPFILE && i < ARRAY_SIZE(signatures); i++) {
        const char *family = signatures[i].family;
        if (signatures[i].file ? !has_file_beside_chosen(files, signatures[i].file)
                               : !has_event(events, n_events, signatures[i].event))
            continue;
        if (table_cpu_is_of_family(cpu, (struct span){family, strlen(family)}))
            is_ours = true;
        else
            other = family;
    }
    if (other && (!is_ours || files->evidence == EVIDENCE_NONE))
        return problem_set(problem, -ENOENT, "%s holds the table of %s, and this CPU is %s",
                           files->top, other, cpu->microarch);
    return is_ours || files->evidence != EVIDENCE_NONE
               ? 0
               : table_fail_without_evidence(files, cpu, problem);
}

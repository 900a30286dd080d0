/* What Linux knows of a core's PMU: its name, as in intel_pmu_init(), and which counters it lets an
 * event take, by data/constraints.yaml. */
#include "tests/sim/internal.h"

#define UMASK_HIGH_BITS (0xffULL << 40)

bool linux_knows_model(const struct sim *sim) {
    return !sim->machine.linux_6_1 || !sim->model->traits[UNKNOWN_TO_6_1];
}

const char *linux_pmu_name(const struct sim *sim) {
    return linux_knows_model(sim) ? sim->model->linux_name : "generic_arch_v5+";
}

bool linux_has_wide_umask(const struct sim *sim, const struct model *model) {
    return model->traits[WIDE_UMASK] && !sim->machine.linux_6_1;
}

/* x86_pmu_hw_config() drops the bits that it does not know, and tells nobody. */
uint64_t linux_programmed_config(const struct sim *sim, const struct model *model,
                                 uint64_t config) {
    return linux_has_wide_umask(sim, model) ? config : config & ~UMASK_HIGH_BITS;
}

uint32_t linux_general_counters(const struct sim *sim, const struct model *model, uint64_t config) {
    uint8_t code = (uint8_t)config, umask = (uint8_t)(config >> 8);
    for (const struct constraint *c = model->constraints; linux_knows_model(sim) && c->counters;
         c++)
        if (code >= c->first_code && code <= c->last_code && (umask & c->umask_bits) == c->umask)
            return c->counters;
    return GENERAL_COUNTERS;
}

/* /proc. Files that a test may want to change are written only once. */
#include <inttypes.h>

#include "tests/sim/internal.h"

#define NS_PER_TICK ((uint64_t)(10 * NS_PER_MS))

static void describe_cpu(const struct sim *sim, const struct cpu *cpu, struct buffer *b) {
    const struct model *m = sim->machine.poses_as ? model_find(sim->machine.poses_as) : sim->model;
    bool unknown = sim->machine.unknown_cpu;
    buffer_printf(b, "processor\t: %d\n", cpu->number);
    if (m->vendor == ARM) {
        buffer_printf(b,
                      "BogoMIPS\t: 50.00\nFeatures\t: fp asimd\nCPU implementer\t: 0x%02x\n"
                      "CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0x%03x\n"
                      "CPU revision\t: %u\n\n",
                      m->family, unknown ? 0xfff : m->number, m->stepping);
        return;
    }
    /* The `model_id` of QEMU's named models, in target/i386/cpu.c, has these forms. */
    _cleanup_free_ char *brand = !sim->machine.poses_as ? sim_format("Simulated %s", m->name)
                                 : m->vendor == AMD
                                     ? sim_format("AMD EPYC-%s Processor", m->name)
                                     : sim_format("Intel Xeon Processor (%s)", m->name);
    buffer_printf(b,
                  "vendor_id\t: %s\ncpu family\t: %u\nmodel\t\t: %u\nmodel name\t: %s\n"
                  "stepping\t: %u\nphysical id\t: %d\ncore id\t\t: %d\ncpu cores\t: %u\n"
                  "flags\t\t: fpu tsc msr%s\n\n",
                  m->vendor == AMD ? "AuthenticAMD" : "GenuineIntel", unknown ? 99 : m->family,
                  m->number, brand, m->stepping, cpu->place.socket, cpu->place.core,
                  sim->machine.cores,
                  sim->machine.no_pmu || sim->machine.guest ? " hypervisor" : "");
}

static void write_cgroup_files(struct sim *sim) {
    static const char *const mounts[] = {
        [SIM_CGROUP_V2] = "35 24 0:30 / /sys/fs/cgroup rw,nosuid,nodev,noexec,relatime shared:9 - "
                          "cgroup2 cgroup2 rw,nsdelegate\n",
        [SIM_CGROUP_V1] = "35 24 0:30 / /sys/fs/cgroup ro shared:9 - tmpfs tmpfs ro,mode=755\n"
                          "36 35 0:31 / /sys/fs/cgroup/perf_event rw,relatime shared:10 - "
                          "cgroup cgroup rw,perf_event\n",
        [SIM_CGROUP_NONE] = "",
    };
    bool v1 = sim->machine.cgroups == SIM_CGROUP_V1;
    _cleanup_free_ char *mountinfo =
        sim_format("22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
                   "23 22 0:21 / /proc rw,relatime shared:5 - proc proc rw\n"
                   "24 22 0:22 / /sys rw,relatime shared:6 - sysfs sysfs rw\n%s",
                   mounts[sim->machine.cgroups]);
    _cleanup_free_ char *controllers =
        sim_format("#subsys_name\thierarchy\tnum_cgroups\tenabled\nperf_event\t%d\t1\t1\n", v1);
    sim_write_file(sim, "/proc/self/mountinfo", mountinfo);
    sim_write_file(sim, "/proc/cgroups", controllers);
    sim_write_file(sim, "/proc/self/cgroup", v1 ? "1:perf_event:/\n" : "0::/\n");
}

void procfs_write(struct sim *sim) {
    _cleanup_(buffer_done) struct buffer cpuinfo = {0};
    for (int i = 0; i < sim->n_cpus; i++)
        if (sim->cpus[i].online)
            describe_cpu(sim, &sim->cpus[i], &cpuinfo);
    sim_write_file(sim, "/proc/cpuinfo", cpuinfo.data);
    if (node_find(sim, "/proc/self"))
        return;
    write_cgroup_files(sim);
    sim_write_file(sim, "/proc/sys/kernel/nmi_watchdog", sim->machine.watchdog ? "1\n" : "0\n");
    sim_write_file(sim, "/proc/sys/kernel/perf_event_paranoid", "2\n");
    sim_write_file(sim, "/proc/sys/kernel/osrelease",
                   sim->machine.linux_6_1 ? "6.1.0-simulated\n" : "6.12.0-simulated\n");
    sim_write_file(sim, "/proc/self/status",
                   "Name:\tmemstall\nCapPrm:\t000001ffffffffff\nCapEff:\t000001ffffffffff\n"
                   "NoNewPrivs:\t0\nSeccomp:\t0\n");
    sim_write_file(sim, "/proc/self/uid_map", "         0          0 4294967295\n");
}

static void put_times(struct buffer *b, uint64_t busy_ns, uint64_t idle_ns, uint64_t guest_ns) {
    buffer_printf(b, " %" PRIu64 " 0 0 %" PRIu64 " 0 0 0 0 %" PRIu64 " 0\n", busy_ns / NS_PER_TICK,
                  idle_ns / NS_PER_TICK, guest_ns / NS_PER_TICK);
}

void procfs_write_stat(struct sim *sim) {
    _cleanup_(buffer_done) struct buffer text = {0}, lines = {0};
    uint64_t busy_ns = 0, idle_ns = 0, guest_ns = 0;
    cpus_catch_up(sim);
    for (const struct cpu *cpu = sim->cpus; cpu < sim->cpus + sim->n_cpus; cpu++) {
        busy_ns += cpu->busy_ns;
        guest_ns += cpu->guest_ns;
        idle_ns += sim->start_ns + cpu->idle_ns;
        if (!cpu->online)
            continue;
        buffer_printf(&lines, "cpu%d", cpu->number);
        put_times(&lines, cpu->busy_ns, sim->start_ns + cpu->idle_ns, cpu->guest_ns);
    }
    buffer_puts(&text, "cpu ");
    put_times(&text, busy_ns, idle_ns, guest_ns);
    buffer_printf(&text, "%sintr 0\nctxt 0\nbtime 1700000000\n", lines.data);
    sim_write_file(sim, "/proc/stat", text.data);
}

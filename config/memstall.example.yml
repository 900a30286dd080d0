# memstall needs no configuration. This file sets every key to its default, so delete what you do
# not change. Check a file with `memstall check-config FILE`; SIGHUP reloads it.

# Time between samples, from 100ms to 1h. A scrape gets the newest sample.
interval: 1s

# host:port, '[::1]:port', or :port for every interface. --web.listen-address overrides it.
listen: 127.0.0.1:10064

# Profiles and signal names; `memstall events` lists what this CPU can count.
#   minimal  what fits on the counters without multiplexing
#   default  IPC, misses at each level, stalls, local and remote DRAM, memory bandwidth
#   full     every signal, each for a smaller share of the time
signals: [default]

# Further events, always counted, and exported as memstall_cpu_custom_<name>_total.
# An event is written as for perf, or is a libpfm4 name or a PAPI preset.
custom_signals:
#  - name: minor_faults
#    event: software/config=5/
#    help: Page faults served without I/O.

# Linux's tools/perf/pmu-events or Intel's perfmon, or one CPU's folder of them. With it, a custom
# signal can name any of the vendor's events.
event_tables:

# General counters in use at once: a number, all, or auto, which leaves one free for other tools.
max_counters: auto

cpus:
  # CPUs to leave alone, such as isolated real-time ones: 2-5,8
  exclude: ""

  # The kernel's nohz_full CPUs are left alone too, because counting interrupts them.
  include_nohz_full: false

cgroups:
  # auto tries bpf, then perf (the kernel's cgroup events). off counts for each CPU only.
  mode: auto

  # The work of a cgroup that the next five keys leave out goes to its nearest exported ancestor.
  max_depth: 4
  max_count: 1000
  include: []       # globs, such as /system.slice/*; none means all
  exclude: []
  min_age: 30s      # Prometheus could not take the rate of a shorter-lived series

  # How long a removed cgroup's series stay.
  linger: 1m

  # The share of each CPU that counter reads and rotation may take, or off for no limit.
  # Past it, coverage falls instead of the workloads' throughput.
  overhead_budget: 1%

  # Rules for the workload label, tried in order before the built-in naming.
  workloads:
  #  - {match: '^/batch/([a-z]+)-', name: '$1'}

  # Where the host's /var and /run are, for containers' names.
  host_root: /

  # The most descriptors that mode perf may open for cgroups. auto is 256 for each CPU, and at
  # least 4096.
  max_descriptors: auto

  # How often each cgroup's pressure and memory files are read, from 1s to 1h, or off.
  kernel_stats_interval: 15s

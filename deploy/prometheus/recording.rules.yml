# Written by `make deploy-files` from deploy/generate. Edit it there.
groups:
  - name: memstall-hosts
    interval: 1m
    rules:
      - record: cpu_group:memstall_coverage:ratio_rate5m
        expr: |-
          sum without (exported_group) (
            label_replace(rate(memstall_cpu_counted_seconds_total[5m]), "group", "$1", "exported_group", "(.+)")
          )
          / ignoring (group) group_left () (rate(memstall_cpu_enabled_seconds_total[5m]) > 0)
      # Usually empty, which makes it cheap to consult once for each signal.
      - record: cpu_group:memstall_coverage:too_thin
        expr: |-
          cpu_group:memstall_coverage:ratio_rate5m < 0.05
      - record: cpu:memstall_cycles:rate5m
        expr: |-
          rate(memstall_cpu_cycles_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_cycles_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_instructions:rate5m
        expr: |-
          rate(memstall_cpu_instructions_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_instructions_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="instructions"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_l1d_misses:rate5m
        expr: |-
          rate(memstall_cpu_l1d_misses_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_l1d_misses_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l1d_misses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_l2_misses:rate5m
        expr: |-
          rate(memstall_cpu_l2_misses_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_l2_misses_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l2_misses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_l3_misses:rate5m
        expr: |-
          rate(memstall_cpu_l3_misses_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_l3_misses_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l3_misses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_dtlb_misses:rate5m
        expr: |-
          rate(memstall_cpu_dtlb_misses_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_dtlb_misses_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="dtlb_misses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_memory_stall_cycles:rate5m
        expr: |-
          rate(memstall_cpu_memory_stall_cycles_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_memory_stall_cycles_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="memory_stall_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_fill_buffer_occupancy_cycles:rate5m
        expr: |-
          rate(memstall_cpu_fill_buffer_occupancy_cycles_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_fill_buffer_occupancy_cycles_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="fill_buffer_occupancy_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_fill_buffer_busy_cycles:rate5m
        expr: |-
          rate(memstall_cpu_fill_buffer_busy_cycles_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_fill_buffer_busy_cycles_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="fill_buffer_busy_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_fill_buffer_full_cycles:rate5m
        expr: |-
          rate(memstall_cpu_fill_buffer_full_cycles_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_fill_buffer_full_cycles_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="fill_buffer_full_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_l3_local_dram_loads:rate5m
        expr: |-
          rate(memstall_cpu_l3_local_dram_loads_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_l3_local_dram_loads_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l3_local_dram_loads"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_l3_remote_dram_loads:rate5m
        expr: |-
          rate(memstall_cpu_l3_remote_dram_loads_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_l3_remote_dram_loads_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l3_remote_dram_loads"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_dispatch_stall_cycles:rate5m
        expr: |-
          rate(memstall_cpu_dispatch_stall_cycles_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_dispatch_stall_cycles_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="dispatch_stall_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_dispatch_cycles:rate5m
        expr: |-
          rate(memstall_cpu_dispatch_cycles_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_dispatch_cycles_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="dispatch_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_page_faults:rate5m
        expr: |-
          rate(memstall_cpu_page_faults_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_page_faults_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="page_faults"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_context_switches:rate5m
        expr: |-
          rate(memstall_cpu_context_switches_total[5m])
            / rate(memstall_cpu_enabled_seconds_total[5m])
          and count_over_time(memstall_cpu_context_switches_total[5m])
            == count_over_time(memstall_cpu_enabled_seconds_total[5m])
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="context_switches"}[5m]), "group", "$1", "exported_group", "(.+)")
          )

  - name: memstall-hosts-2
    interval: 1m
    rules:
      # Five minutes of scrapes hold a little more or less than five minutes of samples.
      # Dividing by this takes the beat out. It is 1 where per-CPU series are dropped.
      - record: instance:memstall_sampled_seconds:rate5m_for_cpu2
        expr: |-
          max by (job, cluster, instance) (rate(memstall_cpu_enabled_seconds_total[5m])) > 0
          or group by (job, cluster, instance) (label_replace(last_over_time(memstall_signal_info[5m]), "group", "$1", "exported_group", "(.+)"))
      - record: instance:memstall_scrapes:count5m_for_cpu2
        expr: |-
          max by (job, cluster, instance) (count_over_time(memstall_cpu_enabled_seconds_total[5m]))
      - record: cpu:memstall_loads:rate5m
        expr: |-
          rate(memstall_cpu_loads_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_loads_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="loads"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_stores:rate5m
        expr: |-
          rate(memstall_cpu_stores_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_stores_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="stores"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_l1d_accesses:rate5m
        expr: |-
          rate(memstall_cpu_l1d_accesses_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_l1d_accesses_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l1d_accesses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_l1i_misses:rate5m
        expr: |-
          rate(memstall_cpu_l1i_misses_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_l1i_misses_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l1i_misses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_l2_fills:rate5m
        expr: |-
          rate(memstall_cpu_l2_fills_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_l2_fills_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l2_fills"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_l3_accesses:rate5m
        expr: |-
          rate(memstall_cpu_l3_accesses_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_l3_accesses_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l3_accesses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_dtlb_l2_hits:rate5m
        expr: |-
          rate(memstall_cpu_dtlb_l2_hits_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_dtlb_l2_hits_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="dtlb_l2_hits"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_dtlb_walk_cycles:rate5m
        expr: |-
          rate(memstall_cpu_dtlb_walk_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_dtlb_walk_cycles_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="dtlb_walk_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_itlb_misses:rate5m
        expr: |-
          rate(memstall_cpu_itlb_misses_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_itlb_misses_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="itlb_misses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_l1d_miss_stall_cycles:rate5m
        expr: |-
          rate(memstall_cpu_l1d_miss_stall_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_l1d_miss_stall_cycles_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l1d_miss_stall_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_l2_miss_stall_cycles:rate5m
        expr: |-
          rate(memstall_cpu_l2_miss_stall_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_l2_miss_stall_cycles_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l2_miss_stall_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_l3_miss_stall_cycles:rate5m
        expr: |-
          rate(memstall_cpu_l3_miss_stall_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_l3_miss_stall_cycles_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l3_miss_stall_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_l3_remote_cache_loads:rate5m
        expr: |-
          rate(memstall_cpu_l3_remote_cache_loads_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_l3_remote_cache_loads_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l3_remote_cache_loads"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_major_page_faults:rate5m
        expr: |-
          rate(memstall_cpu_major_page_faults_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_major_page_faults_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="major_page_faults"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cpu:memstall_migrations:rate5m
        expr: |-
          rate(memstall_cpu_migrations_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cpu2
          and count_over_time(memstall_cpu_migrations_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cpu2
          unless ignoring (group) (
            cpu_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="migrations"}[5m]), "group", "$1", "exported_group", "(.+)")
          )

  - name: memstall-workloads
    interval: 1m
    rules:
      # Five minutes of scrapes hold a little more or less than five minutes of samples.
      # Dividing by this takes the beat out. It is 1 where per-CPU series are dropped.
      - record: instance:memstall_sampled_seconds:rate5m
        expr: |-
          max by (job, cluster, instance) (rate(memstall_cpu_enabled_seconds_total[5m])) > 0
          or group by (job, cluster, instance) (label_replace(last_over_time(memstall_signal_info[5m]), "group", "$1", "exported_group", "(.+)"))
      - record: cgroup:memstall_cpu_seconds:rate5m
        expr: |-
          rate(memstall_cgroup_cpu_seconds_total[5m])
          / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
      - record: cgroup_group:memstall_coverage:ratio_rate5m
        expr: |-
          sum without (exported_group) (
            label_replace(rate(memstall_cgroup_counted_seconds_total[5m]), "group", "$1", "exported_group", "(.+)")
          )
          / ignoring (group) group_left () (rate(memstall_cgroup_cpu_seconds_total[5m]) > 0)
      # Usually empty, which makes it cheap to consult once for each signal.
      - record: cgroup_group:memstall_coverage:too_thin
        expr: |-
          cgroup_group:memstall_coverage:ratio_rate5m < 0.05
          unless 300 * (cgroup_group:memstall_coverage:ratio_rate5m < 0.05)
            * ignoring (group) group_left () cgroup:memstall_cpu_seconds:rate5m >= 1
      - record: cgroup:memstall_cycles:rate5m
        expr: |-
          rate(memstall_cgroup_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_cycles_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_instructions:rate5m
        expr: |-
          rate(memstall_cgroup_instructions_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_instructions_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="instructions"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_l1d_misses:rate5m
        expr: |-
          rate(memstall_cgroup_l1d_misses_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_l1d_misses_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l1d_misses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_l2_misses:rate5m
        expr: |-
          rate(memstall_cgroup_l2_misses_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_l2_misses_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l2_misses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_l3_misses:rate5m
        expr: |-
          rate(memstall_cgroup_l3_misses_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_l3_misses_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l3_misses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_dtlb_misses:rate5m
        expr: |-
          rate(memstall_cgroup_dtlb_misses_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_dtlb_misses_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="dtlb_misses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_memory_stall_cycles:rate5m
        expr: |-
          rate(memstall_cgroup_memory_stall_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_memory_stall_cycles_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="memory_stall_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_fill_buffer_occupancy_cycles:rate5m
        expr: |-
          rate(memstall_cgroup_fill_buffer_occupancy_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_fill_buffer_occupancy_cycles_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="fill_buffer_occupancy_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_fill_buffer_busy_cycles:rate5m
        expr: |-
          rate(memstall_cgroup_fill_buffer_busy_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_fill_buffer_busy_cycles_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="fill_buffer_busy_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_fill_buffer_full_cycles:rate5m
        expr: |-
          rate(memstall_cgroup_fill_buffer_full_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_fill_buffer_full_cycles_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="fill_buffer_full_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_l3_local_dram_loads:rate5m
        expr: |-
          rate(memstall_cgroup_l3_local_dram_loads_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_l3_local_dram_loads_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l3_local_dram_loads"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_l3_remote_dram_loads:rate5m
        expr: |-
          rate(memstall_cgroup_l3_remote_dram_loads_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_l3_remote_dram_loads_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l3_remote_dram_loads"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_dispatch_stall_cycles:rate5m
        expr: |-
          rate(memstall_cgroup_dispatch_stall_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_dispatch_stall_cycles_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="dispatch_stall_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_dispatch_cycles:rate5m
        expr: |-
          rate(memstall_cgroup_dispatch_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_dispatch_cycles_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="dispatch_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_page_faults:rate5m
        expr: |-
          rate(memstall_cgroup_page_faults_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_page_faults_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="page_faults"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_context_switches:rate5m
        expr: |-
          rate(memstall_cgroup_context_switches_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m
          and count_over_time(memstall_cgroup_context_switches_total[5m])
            == count_over_time(memstall_cgroup_cpu_seconds_total[5m])
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="context_switches"}[5m]), "group", "$1", "exported_group", "(.+)")
          )

  - name: memstall-workloads-2
    interval: 1m
    rules:
      # Five minutes of scrapes hold a little more or less than five minutes of samples.
      # Dividing by this takes the beat out. It is 1 where per-CPU series are dropped.
      - record: instance:memstall_sampled_seconds:rate5m_for_cgroup2
        expr: |-
          max by (job, cluster, instance) (rate(memstall_cpu_enabled_seconds_total[5m])) > 0
          or group by (job, cluster, instance) (label_replace(last_over_time(memstall_signal_info[5m]), "group", "$1", "exported_group", "(.+)"))
      - record: instance:memstall_scrapes:count5m_for_cgroup2
        expr: |-
          max by (job, cluster, instance) (count_over_time(memstall_cgroup_cpu_seconds_total[5m]))
      - record: cgroup:memstall_loads:rate5m
        expr: |-
          rate(memstall_cgroup_loads_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_loads_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="loads"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_stores:rate5m
        expr: |-
          rate(memstall_cgroup_stores_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_stores_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="stores"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_l1d_accesses:rate5m
        expr: |-
          rate(memstall_cgroup_l1d_accesses_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_l1d_accesses_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l1d_accesses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_l1i_misses:rate5m
        expr: |-
          rate(memstall_cgroup_l1i_misses_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_l1i_misses_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l1i_misses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_l2_fills:rate5m
        expr: |-
          rate(memstall_cgroup_l2_fills_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_l2_fills_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l2_fills"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_l3_accesses:rate5m
        expr: |-
          rate(memstall_cgroup_l3_accesses_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_l3_accesses_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l3_accesses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_dtlb_l2_hits:rate5m
        expr: |-
          rate(memstall_cgroup_dtlb_l2_hits_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_dtlb_l2_hits_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="dtlb_l2_hits"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_dtlb_walk_cycles:rate5m
        expr: |-
          rate(memstall_cgroup_dtlb_walk_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_dtlb_walk_cycles_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="dtlb_walk_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_itlb_misses:rate5m
        expr: |-
          rate(memstall_cgroup_itlb_misses_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_itlb_misses_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="itlb_misses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_l1d_miss_stall_cycles:rate5m
        expr: |-
          rate(memstall_cgroup_l1d_miss_stall_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_l1d_miss_stall_cycles_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l1d_miss_stall_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_l2_miss_stall_cycles:rate5m
        expr: |-
          rate(memstall_cgroup_l2_miss_stall_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_l2_miss_stall_cycles_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l2_miss_stall_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_l3_miss_stall_cycles:rate5m
        expr: |-
          rate(memstall_cgroup_l3_miss_stall_cycles_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_l3_miss_stall_cycles_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l3_miss_stall_cycles"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_l3_remote_cache_loads:rate5m
        expr: |-
          rate(memstall_cgroup_l3_remote_cache_loads_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_l3_remote_cache_loads_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="l3_remote_cache_loads"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_major_page_faults:rate5m
        expr: |-
          rate(memstall_cgroup_major_page_faults_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_major_page_faults_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="major_page_faults"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cgroup:memstall_migrations:rate5m
        expr: |-
          rate(memstall_cgroup_migrations_total[5m])
            / on (job, cluster, instance) group_left instance:memstall_sampled_seconds:rate5m_for_cgroup2
          and count_over_time(memstall_cgroup_migrations_total[5m])
            == on (job, cluster, instance) group_left instance:memstall_scrapes:count5m_for_cgroup2
          unless ignoring (group) (
            cgroup_group:memstall_coverage:too_thin
            and on (job, cluster, instance, microarch, group)
              label_replace(last_over_time(memstall_signal_info{signal="migrations"}[5m]), "group", "$1", "exported_group", "(.+)")
          )

  - name: memstall-sockets
    interval: 1m
    rules:
      - record: socket_group:memstall_coverage:ratio_rate5m
        expr: |-
          sum without (exported_group) (
            label_replace(rate(memstall_socket_counted_seconds_total[5m]), "group", "$1", "exported_group", "(.+)")
          )
          / ignoring (group) group_left () (rate(memstall_socket_enabled_seconds_total[5m]) > 0)
      # Usually empty, which makes it cheap to consult once for each signal.
      - record: socket_group:memstall_coverage:too_thin
        expr: |-
          socket_group:memstall_coverage:ratio_rate5m < 0.05
      - record: socket:memstall_dram_local_requests:rate5m
        expr: |-
          rate(memstall_socket_dram_local_requests_total[5m])
            / rate(memstall_socket_enabled_seconds_total[5m])
          and count_over_time(memstall_socket_dram_local_requests_total[5m])
            == count_over_time(memstall_socket_enabled_seconds_total[5m])
          unless ignoring (group) (
            socket_group:memstall_coverage:too_thin
            and on (job, cluster, instance, group)
              label_replace(last_over_time(memstall_signal_info{signal="dram_local_requests"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: socket:memstall_dram_remote_requests:rate5m
        expr: |-
          rate(memstall_socket_dram_remote_requests_total[5m])
            / rate(memstall_socket_enabled_seconds_total[5m])
          and count_over_time(memstall_socket_dram_remote_requests_total[5m])
            == count_over_time(memstall_socket_enabled_seconds_total[5m])
          unless ignoring (group) (
            socket_group:memstall_coverage:too_thin
            and on (job, cluster, instance, group)
              label_replace(last_over_time(memstall_signal_info{signal="dram_remote_requests"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: socket:memstall_dram_read_bytes:rate5m
        expr: |-
          rate(memstall_socket_dram_read_bytes_total[5m])
            / rate(memstall_socket_enabled_seconds_total[5m])
          and count_over_time(memstall_socket_dram_read_bytes_total[5m])
            == count_over_time(memstall_socket_enabled_seconds_total[5m])
          unless ignoring (group) (
            socket_group:memstall_coverage:too_thin
            and on (job, cluster, instance, group)
              label_replace(last_over_time(memstall_signal_info{signal="dram_read_bytes"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: socket:memstall_dram_write_bytes:rate5m
        expr: |-
          rate(memstall_socket_dram_write_bytes_total[5m])
            / rate(memstall_socket_enabled_seconds_total[5m])
          and count_over_time(memstall_socket_dram_write_bytes_total[5m])
            == count_over_time(memstall_socket_enabled_seconds_total[5m])
          unless ignoring (group) (
            socket_group:memstall_coverage:too_thin
            and on (job, cluster, instance, group)
              label_replace(last_over_time(memstall_signal_info{signal="dram_write_bytes"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: socket:memstall_dram_bytes:rate5m
        expr: |-
          rate(memstall_socket_dram_bytes_total[5m])
            / rate(memstall_socket_enabled_seconds_total[5m])
          and count_over_time(memstall_socket_dram_bytes_total[5m])
            == count_over_time(memstall_socket_enabled_seconds_total[5m])
          unless ignoring (group) (
            socket_group:memstall_coverage:too_thin
            and on (job, cluster, instance, group)
              label_replace(last_over_time(memstall_signal_info{signal="dram_bytes"}[5m]), "group", "$1", "exported_group", "(.+)")
          )

  - name: memstall-caches
    interval: 1m
    rules:
      - record: cache_group:memstall_coverage:ratio_rate5m
        expr: |-
          sum without (exported_group) (
            label_replace(rate(memstall_cache_counted_seconds_total[5m]), "group", "$1", "exported_group", "(.+)")
          )
          / ignoring (group) group_left () (rate(memstall_cache_enabled_seconds_total[5m]) > 0)
      # Usually empty, which makes it cheap to consult once for each signal.
      - record: cache_group:memstall_coverage:too_thin
        expr: |-
          cache_group:memstall_coverage:ratio_rate5m < 0.05
      - record: cache:memstall_shared_l3_accesses:rate5m
        expr: |-
          rate(memstall_cache_shared_l3_accesses_total[5m])
            / rate(memstall_cache_enabled_seconds_total[5m])
          and count_over_time(memstall_cache_shared_l3_accesses_total[5m])
            == count_over_time(memstall_cache_enabled_seconds_total[5m])
          unless ignoring (group) (
            cache_group:memstall_coverage:too_thin
            and on (job, cluster, instance, group)
              label_replace(last_over_time(memstall_signal_info{signal="shared_l3_accesses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )
      - record: cache:memstall_shared_l3_misses:rate5m
        expr: |-
          rate(memstall_cache_shared_l3_misses_total[5m])
            / rate(memstall_cache_enabled_seconds_total[5m])
          and count_over_time(memstall_cache_shared_l3_misses_total[5m])
            == count_over_time(memstall_cache_enabled_seconds_total[5m])
          unless ignoring (group) (
            cache_group:memstall_coverage:too_thin
            and on (job, cluster, instance, group)
              label_replace(last_over_time(memstall_signal_info{signal="shared_l3_misses"}[5m]), "group", "$1", "exported_group", "(.+)")
          )

  - name: memstall-host-ratios
    interval: 1m
    rules:
      # Instructions per cycle
      - record: instance:memstall_ipc:ratio_rate5m
        expr: |-
          sum by (job, cluster, instance, microarch) (
            cpu:memstall_instructions:rate5m offset 1m and cpu:memstall_cycles:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch) (
            cpu:memstall_cycles:rate5m offset 1m and cpu:memstall_instructions:rate5m offset 1m
          ) > 0)
      # L1D misses per thousand instructions
      - record: instance:memstall_l1d_mpki:ratio_rate5m
        expr: |-
          1000 * sum by (job, cluster, instance, microarch) (
            cpu:memstall_l1d_misses:rate5m offset 1m and cpu:memstall_instructions:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch) (
            cpu:memstall_instructions:rate5m offset 1m and cpu:memstall_l1d_misses:rate5m offset 1m
          ) > 0)
      # L2 misses per thousand instructions
      - record: instance:memstall_l2_mpki:ratio_rate5m
        expr: |-
          1000 * sum by (job, cluster, instance, microarch) (
            cpu:memstall_l2_misses:rate5m offset 1m and cpu:memstall_instructions:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch) (
            cpu:memstall_instructions:rate5m offset 1m and cpu:memstall_l2_misses:rate5m offset 1m
          ) > 0)
      # L3 misses per thousand instructions
      - record: instance:memstall_l3_mpki:ratio_rate5m
        expr: |-
          1000 * sum by (job, cluster, instance, microarch) (
            cpu:memstall_l3_misses:rate5m offset 1m and cpu:memstall_instructions:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch) (
            cpu:memstall_instructions:rate5m offset 1m and cpu:memstall_l3_misses:rate5m offset 1m
          ) > 0)
      # DTLB misses per thousand instructions
      - record: instance:memstall_dtlb_mpki:ratio_rate5m
        expr: |-
          1000 * sum by (job, cluster, instance, microarch) (
            cpu:memstall_dtlb_misses:rate5m offset 1m and cpu:memstall_instructions:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch) (
            cpu:memstall_instructions:rate5m offset 1m and cpu:memstall_dtlb_misses:rate5m offset 1m
          ) > 0)
      # Dispatch stall share
      - record: instance:memstall_dispatch_stall_share:ratio_rate5m
        expr: |-
          sum by (job, cluster, instance, microarch) (
            cpu:memstall_dispatch_stall_cycles:rate5m offset 1m and cpu:memstall_dispatch_cycles:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch) (
            cpu:memstall_dispatch_cycles:rate5m offset 1m and cpu:memstall_dispatch_stall_cycles:rate5m offset 1m
          ) > 0)
      # Memory stall share
      - record: instance:memstall_memory_stall_share:ratio_rate5m
        expr: |-
          sum by (job, cluster, instance, microarch) (
            cpu:memstall_memory_stall_cycles:rate5m offset 1m and cpu:memstall_cycles:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch) (
            cpu:memstall_cycles:rate5m offset 1m and cpu:memstall_memory_stall_cycles:rate5m offset 1m
          ) > 0)
      # Remote DRAM share
      - record: instance:memstall_remote_dram_share:ratio_rate5m
        expr: |-
          sum by (job, cluster, instance, microarch) (
            cpu:memstall_l3_remote_dram_loads:rate5m offset 1m and cpu:memstall_l3_local_dram_loads:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch) (
            cpu:memstall_l3_local_dram_loads:rate5m offset 1m + cpu:memstall_l3_remote_dram_loads:rate5m offset 1m
          ) > 0)
      # Memory-level parallelism
      - record: instance:memstall_memory_parallelism:ratio_rate5m
        expr: |-
          sum by (job, cluster, instance, microarch) (
            cpu:memstall_fill_buffer_occupancy_cycles:rate5m offset 1m and cpu:memstall_fill_buffer_busy_cycles:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch) (
            cpu:memstall_fill_buffer_busy_cycles:rate5m offset 1m and cpu:memstall_fill_buffer_occupancy_cycles:rate5m offset 1m
          ) > 0)
      # Mean L1D miss latency, in cycles
      - record: instance:memstall_miss_latency_cycles:ratio_rate5m
        expr: |-
          sum by (job, cluster, instance, microarch) (
            cpu:memstall_fill_buffer_occupancy_cycles:rate5m offset 1m and cpu:memstall_l1d_misses:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch) (
            cpu:memstall_l1d_misses:rate5m offset 1m and cpu:memstall_fill_buffer_occupancy_cycles:rate5m offset 1m
          ) > 0)
      # Fill-buffer-full share
      - record: instance:memstall_fill_buffer_full_share:ratio_rate5m
        expr: |-
          sum by (job, cluster, instance, microarch) (
            cpu:memstall_fill_buffer_full_cycles:rate5m offset 1m and cpu:memstall_cycles:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch) (
            cpu:memstall_cycles:rate5m offset 1m and cpu:memstall_fill_buffer_full_cycles:rate5m offset 1m
          ) > 0)
      - record: instance_signal:memstall_coverage:ratio_rate5m
        expr: |-
          group by (job, cluster, instance, microarch, group, signal) (
            label_replace(last_over_time(memstall_signal_info[5m]), "group", "$1", "exported_group", "(.+)")
          )
          * on (job, cluster, instance, microarch, group) group_left
            avg by (job, cluster, instance, microarch, group) (cpu_group:memstall_coverage:ratio_rate5m)

  - name: memstall-workload-ratios
    interval: 1m
    rules:
      # Instructions per cycle
      - record: workload:memstall_ipc:ratio_rate5m
        expr: |-
          sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_instructions:rate5m offset 1m and cgroup:memstall_cycles:rate5m offset 1m
          )
          / (sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_cycles:rate5m offset 1m and cgroup:memstall_instructions:rate5m offset 1m
          ) > 0)
      # L1D misses per thousand instructions
      - record: workload:memstall_l1d_mpki:ratio_rate5m
        expr: |-
          1000 * sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_l1d_misses:rate5m offset 1m and cgroup:memstall_instructions:rate5m offset 1m
          )
          / (sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_instructions:rate5m offset 1m and cgroup:memstall_l1d_misses:rate5m offset 1m
          ) > 0)
      # L2 misses per thousand instructions
      - record: workload:memstall_l2_mpki:ratio_rate5m
        expr: |-
          1000 * sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_l2_misses:rate5m offset 1m and cgroup:memstall_instructions:rate5m offset 1m
          )
          / (sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_instructions:rate5m offset 1m and cgroup:memstall_l2_misses:rate5m offset 1m
          ) > 0)
      # L3 misses per thousand instructions
      - record: workload:memstall_l3_mpki:ratio_rate5m
        expr: |-
          1000 * sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_l3_misses:rate5m offset 1m and cgroup:memstall_instructions:rate5m offset 1m
          )
          / (sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_instructions:rate5m offset 1m and cgroup:memstall_l3_misses:rate5m offset 1m
          ) > 0)
      # DTLB misses per thousand instructions
      - record: workload:memstall_dtlb_mpki:ratio_rate5m
        expr: |-
          1000 * sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_dtlb_misses:rate5m offset 1m and cgroup:memstall_instructions:rate5m offset 1m
          )
          / (sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_instructions:rate5m offset 1m and cgroup:memstall_dtlb_misses:rate5m offset 1m
          ) > 0)
      # Dispatch stall share
      - record: workload:memstall_dispatch_stall_share:ratio_rate5m
        expr: |-
          sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_dispatch_stall_cycles:rate5m offset 1m and cgroup:memstall_dispatch_cycles:rate5m offset 1m
          )
          / (sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_dispatch_cycles:rate5m offset 1m and cgroup:memstall_dispatch_stall_cycles:rate5m offset 1m
          ) > 0)
      # Memory stall share
      - record: workload:memstall_memory_stall_share:ratio_rate5m
        expr: |-
          sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_memory_stall_cycles:rate5m offset 1m and cgroup:memstall_cycles:rate5m offset 1m
          )
          / (sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_cycles:rate5m offset 1m and cgroup:memstall_memory_stall_cycles:rate5m offset 1m
          ) > 0)
      # Remote DRAM share
      - record: workload:memstall_remote_dram_share:ratio_rate5m
        expr: |-
          sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_l3_remote_dram_loads:rate5m offset 1m and cgroup:memstall_l3_local_dram_loads:rate5m offset 1m
          )
          / (sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_l3_local_dram_loads:rate5m offset 1m + cgroup:memstall_l3_remote_dram_loads:rate5m offset 1m
          ) > 0)
      # Memory-level parallelism
      - record: workload:memstall_memory_parallelism:ratio_rate5m
        expr: |-
          sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_fill_buffer_occupancy_cycles:rate5m offset 1m and cgroup:memstall_fill_buffer_busy_cycles:rate5m offset 1m
          )
          / (sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_fill_buffer_busy_cycles:rate5m offset 1m and cgroup:memstall_fill_buffer_occupancy_cycles:rate5m offset 1m
          ) > 0)
      # Mean L1D miss latency, in cycles
      - record: workload:memstall_miss_latency_cycles:ratio_rate5m
        expr: |-
          sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_fill_buffer_occupancy_cycles:rate5m offset 1m and cgroup:memstall_l1d_misses:rate5m offset 1m
          )
          / (sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_l1d_misses:rate5m offset 1m and cgroup:memstall_fill_buffer_occupancy_cycles:rate5m offset 1m
          ) > 0)
      # Fill-buffer-full share
      - record: workload:memstall_fill_buffer_full_share:ratio_rate5m
        expr: |-
          sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_fill_buffer_full_cycles:rate5m offset 1m and cgroup:memstall_cycles:rate5m offset 1m
          )
          / (sum by (job, cluster, microarch, namespace, workload) (
            cgroup:memstall_cycles:rate5m offset 1m and cgroup:memstall_fill_buffer_full_cycles:rate5m offset 1m
          ) > 0)
      - record: workload_group:memstall_coverage:ratio_rate5m
        expr: |-
          sum by (job, cluster, microarch, namespace, workload, group) (
            cgroup_group:memstall_coverage:ratio_rate5m offset 1m * ignoring (group) group_left cgroup:memstall_cpu_seconds:rate5m offset 1m
          )
          / sum by (job, cluster, microarch, namespace, workload, group) (
            0 * cgroup_group:memstall_coverage:ratio_rate5m offset 1m + ignoring (group) group_left cgroup:memstall_cpu_seconds:rate5m offset 1m
          )

  - name: memstall-uncore-ratios
    interval: 1m
    rules:
      # Remote share of memory requests
      - record: socket:memstall_remote_request_share:ratio_rate5m
        expr: |-
          sum by (job, cluster, instance, socket) (
            socket:memstall_dram_remote_requests:rate5m offset 1m and socket:memstall_dram_local_requests:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, socket) (
            socket:memstall_dram_local_requests:rate5m offset 1m + socket:memstall_dram_remote_requests:rate5m offset 1m
          ) > 0)
      # Shared L3 miss share
      - record: cache:memstall_shared_l3_miss_share:ratio_rate5m
        expr: |-
          sum by (job, cluster, instance, socket, cache) (
            cache:memstall_shared_l3_misses:rate5m offset 1m and cache:memstall_shared_l3_accesses:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, socket, cache) (
            cache:memstall_shared_l3_accesses:rate5m offset 1m and cache:memstall_shared_l3_misses:rate5m offset 1m
          ) > 0)

  - name: memstall-replicas
    interval: 1m
    rules:
      # What the regression alerts watch. Idle replicas have no ratios here, so idle
      # time neither raises an alert nor enters a baseline.
      - record: replica:memstall_cpu_seconds:rate5m
        expr: |-
          sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_cpu_seconds:rate5m{workload!~"/|.*\\.slice|session(-.*)?\\.scope|user@.*\\.service|(.*/)?kubepods(/burstable|/besteffort)?(/pod[^/]+)?|/(docker|lxc|machine|nomad|ecs)"} offset 1m
          ) >= 0.05
      - record: replica:memstall_cpu_seconds:idle_rate5m
        expr: |-
          sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_cpu_seconds:rate5m{workload!~"/|.*\\.slice|session(-.*)?\\.scope|user@.*\\.service|(.*/)?kubepods(/burstable|/besteffort)?(/pod[^/]+)?|/(docker|lxc|machine|nomad|ecs)"} offset 1m
          ) < 0.05
      - record: replica:memstall_l3_mpki:ratio_rate5m
        expr: |-
          1000 * sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_l3_misses:rate5m offset 1m and cgroup:memstall_instructions:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_instructions:rate5m offset 1m and cgroup:memstall_l3_misses:rate5m offset 1m
          ) > 0)
          and replica:memstall_cpu_seconds:rate5m
      - record: replica:memstall_dtlb_mpki:ratio_rate5m
        expr: |-
          1000 * sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_dtlb_misses:rate5m offset 1m and cgroup:memstall_instructions:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_instructions:rate5m offset 1m and cgroup:memstall_dtlb_misses:rate5m offset 1m
          ) > 0)
          and replica:memstall_cpu_seconds:rate5m
      - record: replica:memstall_memory_stall_share:ratio_rate5m
        expr: |-
          sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_memory_stall_cycles:rate5m offset 1m and cgroup:memstall_cycles:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_cycles:rate5m offset 1m and cgroup:memstall_memory_stall_cycles:rate5m offset 1m
          ) > 0)
          and replica:memstall_cpu_seconds:rate5m
      - record: replica:memstall_dispatch_stall_share:ratio_rate5m
        expr: |-
          sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_dispatch_stall_cycles:rate5m offset 1m and cgroup:memstall_dispatch_cycles:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_dispatch_cycles:rate5m offset 1m and cgroup:memstall_dispatch_stall_cycles:rate5m offset 1m
          ) > 0)
          and replica:memstall_cpu_seconds:rate5m
      - record: replica:memstall_remote_dram_share:ratio_rate5m
        expr: |-
          sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_l3_remote_dram_loads:rate5m offset 1m and cgroup:memstall_l3_local_dram_loads:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_l3_local_dram_loads:rate5m offset 1m + cgroup:memstall_l3_remote_dram_loads:rate5m offset 1m
          ) > 10000)
          and replica:memstall_cpu_seconds:rate5m
      - record: replica:memstall_l2_fallback_mpki:ratio_rate5m
        expr: |-
          1000 * sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_l2_misses:rate5m offset 1m and cgroup:memstall_instructions:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_instructions:rate5m offset 1m and cgroup:memstall_l2_misses:rate5m offset 1m
          ) > 0)
          and replica:memstall_cpu_seconds:rate5m
          unless on (job, cluster, instance, microarch) replica:memstall_l3_mpki:ratio_rate5m
      - record: replica:memstall_ipc:ratio_rate5m
        expr: |-
          sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_instructions:rate5m offset 1m and cgroup:memstall_cycles:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_cycles:rate5m offset 1m and cgroup:memstall_instructions:rate5m offset 1m
          ) > 0)
          and replica:memstall_cpu_seconds:rate5m

  - name: memstall-evidence
    interval: 1m
    rules:
      - record: replica:memstall_l1d_mpki:ratio_rate5m
        expr: |-
          1000 * sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_l1d_misses:rate5m offset 1m and cgroup:memstall_instructions:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_instructions:rate5m offset 1m and cgroup:memstall_l1d_misses:rate5m offset 1m
          ) > 0)
          and replica:memstall_cpu_seconds:rate5m
      - record: replica:memstall_l2_mpki:ratio_rate5m
        expr: |-
          1000 * sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_l2_misses:rate5m offset 1m and cgroup:memstall_instructions:rate5m offset 1m
          )
          / (sum by (job, cluster, instance, microarch, namespace, workload, pod) (
            cgroup:memstall_instructions:rate5m offset 1m and cgroup:memstall_l2_misses:rate5m offset 1m
          ) > 0)
          and replica:memstall_cpu_seconds:rate5m
      # A replica's cgroups meet the same neighbours, so their rates do not add up.
      - record: replica:memstall_neighbour_fills:rate5m
        expr: |-
          max by (job, cluster, instance, microarch, namespace, workload, pod) (rate(memstall_cgroup_neighbour_fills_total[5m])) and replica:memstall_cpu_seconds:rate5m
      - record: replica:memstall_named_neighbour_fills:rate5m
        expr: |-
          max by (job, cluster, instance, microarch, namespace, workload, pod, neighbour) (memstall_cgroup_neighbour_share)
          * ignoring (neighbour) group_left replica:memstall_neighbour_fills:rate5m
      - record: replica:memstall_huge_share:ratio
        expr: |-
          0 * replica:memstall_cpu_seconds:rate5m + on (job, cluster, instance, namespace, workload, pod) group_left () (
            sum by (job, cluster, instance, namespace, workload, pod) (memstall_cgroup_memory_bytes{kind="anon_huge"})
            / (sum by (job, cluster, instance, namespace, workload, pod) (memstall_cgroup_memory_bytes{kind="anon"}) > 0)
          )

  - name: memstall-pressure
    interval: 1m
    rules:
      # A new daemon starts these counters at the kernel's numbers. One may then fall,
      # but not to zero, and rate() would take all of it for an increase.
      - record: cgroup:memstall_pressure_seconds:rate5m
        expr: |-
          rate(memstall_cgroup_pressure_seconds_total{kind="some"}[5m])
          unless on (job, cluster, instance) resets(memstall_samples_total[5m]) > 0
      - record: cgroup:memstall_refaults:rate5m
        expr: |-
          rate(memstall_cgroup_refaults_total[5m])
          unless on (job, cluster, instance) resets(memstall_samples_total[5m]) > 0
      # Shares of time do not add up, so a workload has its worst cgroup's.
      - record: workload:memstall_pressure_seconds:max_rate5m
        expr: |-
          max by (job, cluster, namespace, workload, resource) (cgroup:memstall_pressure_seconds:rate5m)
      - record: workload:memstall_refaults:rate5m
        expr: |-
          sum by (job, cluster, namespace, workload) (cgroup:memstall_refaults:rate5m)

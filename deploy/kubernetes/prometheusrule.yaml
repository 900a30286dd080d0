# Written by `make deploy-files` from deploy/generate. Edit it there.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: memstall
  namespace: memstall
  labels:
    app.kubernetes.io/name: memstall
spec:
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
        # What the regression alerts watch. Idle replicas have no series here, so idle
        # time neither raises an alert nor enters a baseline.
        - record: replica:memstall_cpu_seconds:rate5m
          expr: |-
            sum by (job, cluster, instance, microarch, namespace, workload, pod) (
              cgroup:memstall_cpu_seconds:rate5m{workload!~"/|.*\\.slice|session(-.*)?\\.scope|user(@.*)?\\.service|(.*/)?kubepods(/burstable|/besteffort)?(/pod[^/]+)?|/(docker|lxc|machine|nomad|ecs)"} offset 1m
            ) >= 0.05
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

    - name: memstall-l3-mpki
      interval: 1m
      rules:
        - record: workload:memstall_l3_mpki:p90
          expr: |-
            quantile by (job, cluster, microarch, namespace, workload) (0.9, replica:memstall_l3_mpki:ratio_rate5m)
        - record: replica:memstall_l3_mpki:median2h
          expr: |-
            quantile_over_time(0.5, replica:memstall_l3_mpki:ratio_rate5m[2h] offset 1h)
            and count_over_time(replica:memstall_l3_mpki:ratio_rate5m[2h] offset 1h) >= 45
        - record: workload:memstall_l3_mpki:p90_median2h
          expr: |-
            quantile_over_time(0.5, workload:memstall_l3_mpki:p90[2h] offset 1h)
            and count_over_time(workload:memstall_l3_mpki:p90[2h] offset 1h) >= 45
        # The replica's own history; for a new one, that of the workload on its host;
        # on a new host, that of the workload's worse replicas anywhere.
        - record: replica:memstall_l3_mpki:baseline
          expr: |-
            replica:memstall_l3_mpki:median2h and replica:memstall_l3_mpki:ratio_rate5m
            or 0 * replica:memstall_l3_mpki:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload, instance) group_left
              max by (job, cluster, microarch, namespace, workload, instance) (replica:memstall_l3_mpki:median2h)
            or 0 * replica:memstall_l3_mpki:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload) group_left
              workload:memstall_l3_mpki:p90_median2h
        - record: replica:memstall_l3_mpki:median30m
          expr: |-
            quantile_over_time(0.5, replica:memstall_l3_mpki:ratio_rate5m[30m] offset 15m)
            and count_over_time(replica:memstall_l3_mpki:ratio_rate5m[30m] offset 15m) >= 15
        - record: workload:memstall_l3_mpki:p90_median30m
          expr: |-
            quantile_over_time(0.5, workload:memstall_l3_mpki:p90[30m] offset 15m)
            and count_over_time(workload:memstall_l3_mpki:p90[30m] offset 15m) >= 15
        # The replica's own history; for a new one, that of the workload on its host;
        # on a new host, that of the workload's worse replicas anywhere.
        - record: replica:memstall_l3_mpki:recent
          expr: |-
            replica:memstall_l3_mpki:median30m and replica:memstall_l3_mpki:ratio_rate5m
            or 0 * replica:memstall_l3_mpki:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload, instance) group_left
              max by (job, cluster, microarch, namespace, workload, instance) (replica:memstall_l3_mpki:median30m)
            or 0 * replica:memstall_l3_mpki:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload) group_left
              workload:memstall_l3_mpki:p90_median30m
        - alert: MemstallCacheMissRegression
          expr: |-
            100 * (replica:memstall_l3_mpki:ratio_rate5m / replica:memstall_l3_mpki:baseline - 1)
            and replica:memstall_l3_mpki:ratio_rate5m > 1.12 * replica:memstall_l3_mpki:baseline
            and replica:memstall_l3_mpki:ratio_rate5m > 0.02 + replica:memstall_l3_mpki:baseline
            unless (
              replica:memstall_l3_mpki:ratio_rate5m <= 1.17 * replica:memstall_l3_mpki:recent
              and replica:memstall_l3_mpki:ratio_rate5m <= 1.25 * replica:memstall_l3_mpki:baseline
              unless on (job, cluster, instance, microarch, namespace, workload, pod)
                ALERTS{alertname="MemstallCacheMissRegression", alertstate="firing"}
            )
          for: 14m
          keep_firing_for: 10m
          labels:
            severity: "warning"
          annotations:
            summary: "{{ $labels.workload }} on {{ $labels.instance }}: L3 misses per thousand instructions up {{ printf \"%.0f\" $value }}%."
            description: "L3 misses per thousand instructions: {{ with printf `replica:memstall_l3_mpki:ratio_rate5m{job=%q,cluster=%q,instance=%q,microarch=%q,workload=%q,pod=%q}` $labels.job $labels.cluster $labels.instance $labels.microarch $labels.workload $labels.pod | query }}{{ . | first | value | printf \"%.3g\" }}{{ end }} against a baseline of {{ with printf `replica:memstall_l3_mpki:baseline{job=%q,cluster=%q,instance=%q,microarch=%q,workload=%q,pod=%q}` $labels.job $labels.cluster $labels.instance $labels.microarch $labels.workload $labels.pod | query }}{{ . | first | value | printf \"%.3g\" }}{{ end }} on {{ $labels.microarch }}{{ with $labels.pod }}, in pod {{ . }}{{ end }}."
            runbook: "docs/runbook.md#memstallcachemissregression"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstallcachemissregression{{ end }}"

    - name: memstall-dtlb-mpki
      interval: 1m
      rules:
        - record: workload:memstall_dtlb_mpki:p90
          expr: |-
            quantile by (job, cluster, microarch, namespace, workload) (0.9, replica:memstall_dtlb_mpki:ratio_rate5m)
        - record: replica:memstall_dtlb_mpki:median2h
          expr: |-
            quantile_over_time(0.5, replica:memstall_dtlb_mpki:ratio_rate5m[2h] offset 1h)
            and count_over_time(replica:memstall_dtlb_mpki:ratio_rate5m[2h] offset 1h) >= 45
        - record: workload:memstall_dtlb_mpki:p90_median2h
          expr: |-
            quantile_over_time(0.5, workload:memstall_dtlb_mpki:p90[2h] offset 1h)
            and count_over_time(workload:memstall_dtlb_mpki:p90[2h] offset 1h) >= 45
        # The replica's own history; for a new one, that of the workload on its host;
        # on a new host, that of the workload's worse replicas anywhere.
        - record: replica:memstall_dtlb_mpki:baseline
          expr: |-
            replica:memstall_dtlb_mpki:median2h and replica:memstall_dtlb_mpki:ratio_rate5m
            or 0 * replica:memstall_dtlb_mpki:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload, instance) group_left
              max by (job, cluster, microarch, namespace, workload, instance) (replica:memstall_dtlb_mpki:median2h)
            or 0 * replica:memstall_dtlb_mpki:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload) group_left
              workload:memstall_dtlb_mpki:p90_median2h
        - record: replica:memstall_dtlb_mpki:median30m
          expr: |-
            quantile_over_time(0.5, replica:memstall_dtlb_mpki:ratio_rate5m[30m] offset 15m)
            and count_over_time(replica:memstall_dtlb_mpki:ratio_rate5m[30m] offset 15m) >= 15
        - record: workload:memstall_dtlb_mpki:p90_median30m
          expr: |-
            quantile_over_time(0.5, workload:memstall_dtlb_mpki:p90[30m] offset 15m)
            and count_over_time(workload:memstall_dtlb_mpki:p90[30m] offset 15m) >= 15
        # The replica's own history; for a new one, that of the workload on its host;
        # on a new host, that of the workload's worse replicas anywhere.
        - record: replica:memstall_dtlb_mpki:recent
          expr: |-
            replica:memstall_dtlb_mpki:median30m and replica:memstall_dtlb_mpki:ratio_rate5m
            or 0 * replica:memstall_dtlb_mpki:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload, instance) group_left
              max by (job, cluster, microarch, namespace, workload, instance) (replica:memstall_dtlb_mpki:median30m)
            or 0 * replica:memstall_dtlb_mpki:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload) group_left
              workload:memstall_dtlb_mpki:p90_median30m
        - alert: MemstallTLBMissRegression
          expr: |-
            100 * (replica:memstall_dtlb_mpki:ratio_rate5m / replica:memstall_dtlb_mpki:baseline - 1)
            and replica:memstall_dtlb_mpki:ratio_rate5m > 1.12 * replica:memstall_dtlb_mpki:baseline
            and replica:memstall_dtlb_mpki:ratio_rate5m > 0.02 + replica:memstall_dtlb_mpki:baseline
            unless (
              replica:memstall_dtlb_mpki:ratio_rate5m <= 1.17 * replica:memstall_dtlb_mpki:recent
              and replica:memstall_dtlb_mpki:ratio_rate5m <= 1.25 * replica:memstall_dtlb_mpki:baseline
              unless on (job, cluster, instance, microarch, namespace, workload, pod)
                ALERTS{alertname="MemstallTLBMissRegression", alertstate="firing"}
            )
          for: 14m
          keep_firing_for: 10m
          labels:
            severity: "warning"
          annotations:
            summary: "{{ $labels.workload }} on {{ $labels.instance }}: DTLB misses per thousand instructions up {{ printf \"%.0f\" $value }}%."
            description: "DTLB misses per thousand instructions: {{ with printf `replica:memstall_dtlb_mpki:ratio_rate5m{job=%q,cluster=%q,instance=%q,microarch=%q,workload=%q,pod=%q}` $labels.job $labels.cluster $labels.instance $labels.microarch $labels.workload $labels.pod | query }}{{ . | first | value | printf \"%.3g\" }}{{ end }} against a baseline of {{ with printf `replica:memstall_dtlb_mpki:baseline{job=%q,cluster=%q,instance=%q,microarch=%q,workload=%q,pod=%q}` $labels.job $labels.cluster $labels.instance $labels.microarch $labels.workload $labels.pod | query }}{{ . | first | value | printf \"%.3g\" }}{{ end }} on {{ $labels.microarch }}{{ with $labels.pod }}, in pod {{ . }}{{ end }}."
            runbook: "docs/runbook.md#memstalltlbmissregression"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstalltlbmissregression{{ end }}"

    - name: memstall-memory-stall-share
      interval: 1m
      rules:
        - record: workload:memstall_memory_stall_share:p90
          expr: |-
            quantile by (job, cluster, microarch, namespace, workload) (0.9, replica:memstall_memory_stall_share:ratio_rate5m)
        - record: replica:memstall_memory_stall_share:median2h
          expr: |-
            quantile_over_time(0.5, replica:memstall_memory_stall_share:ratio_rate5m[2h] offset 1h)
            and count_over_time(replica:memstall_memory_stall_share:ratio_rate5m[2h] offset 1h) >= 45
        - record: workload:memstall_memory_stall_share:p90_median2h
          expr: |-
            quantile_over_time(0.5, workload:memstall_memory_stall_share:p90[2h] offset 1h)
            and count_over_time(workload:memstall_memory_stall_share:p90[2h] offset 1h) >= 45
        # The replica's own history; for a new one, that of the workload on its host;
        # on a new host, that of the workload's worse replicas anywhere.
        - record: replica:memstall_memory_stall_share:baseline
          expr: |-
            replica:memstall_memory_stall_share:median2h and replica:memstall_memory_stall_share:ratio_rate5m
            or 0 * replica:memstall_memory_stall_share:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload, instance) group_left
              max by (job, cluster, microarch, namespace, workload, instance) (replica:memstall_memory_stall_share:median2h)
            or 0 * replica:memstall_memory_stall_share:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload) group_left
              workload:memstall_memory_stall_share:p90_median2h
        - record: replica:memstall_memory_stall_share:median30m
          expr: |-
            quantile_over_time(0.5, replica:memstall_memory_stall_share:ratio_rate5m[30m] offset 15m)
            and count_over_time(replica:memstall_memory_stall_share:ratio_rate5m[30m] offset 15m) >= 15
        - record: workload:memstall_memory_stall_share:p90_median30m
          expr: |-
            quantile_over_time(0.5, workload:memstall_memory_stall_share:p90[30m] offset 15m)
            and count_over_time(workload:memstall_memory_stall_share:p90[30m] offset 15m) >= 15
        # The replica's own history; for a new one, that of the workload on its host;
        # on a new host, that of the workload's worse replicas anywhere.
        - record: replica:memstall_memory_stall_share:recent
          expr: |-
            replica:memstall_memory_stall_share:median30m and replica:memstall_memory_stall_share:ratio_rate5m
            or 0 * replica:memstall_memory_stall_share:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload, instance) group_left
              max by (job, cluster, microarch, namespace, workload, instance) (replica:memstall_memory_stall_share:median30m)
            or 0 * replica:memstall_memory_stall_share:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload) group_left
              workload:memstall_memory_stall_share:p90_median30m
        - alert: MemstallMemoryStallRegression
          expr: |-
            100 * (replica:memstall_memory_stall_share:ratio_rate5m - replica:memstall_memory_stall_share:baseline)
            and replica:memstall_memory_stall_share:ratio_rate5m > 1.12 * replica:memstall_memory_stall_share:baseline
            and replica:memstall_memory_stall_share:ratio_rate5m > 0.02 + replica:memstall_memory_stall_share:baseline
            unless (
              replica:memstall_memory_stall_share:ratio_rate5m <= 1.17 * replica:memstall_memory_stall_share:recent
              and replica:memstall_memory_stall_share:ratio_rate5m <= 1.25 * replica:memstall_memory_stall_share:baseline
              unless on (job, cluster, instance, microarch, namespace, workload, pod)
                ALERTS{alertname="MemstallMemoryStallRegression", alertstate="firing"}
            )
          for: 14m
          keep_firing_for: 10m
          labels:
            severity: "warning"
          annotations:
            summary: "{{ $labels.workload }} on {{ $labels.instance }}: Memory stall share up {{ printf \"%.0f\" $value }} points."
            description: "Memory stall share: {{ with printf `replica:memstall_memory_stall_share:ratio_rate5m{job=%q,cluster=%q,instance=%q,microarch=%q,workload=%q,pod=%q}` $labels.job $labels.cluster $labels.instance $labels.microarch $labels.workload $labels.pod | query }}{{ . | first | value | humanizePercentage }}{{ end }} against a baseline of {{ with printf `replica:memstall_memory_stall_share:baseline{job=%q,cluster=%q,instance=%q,microarch=%q,workload=%q,pod=%q}` $labels.job $labels.cluster $labels.instance $labels.microarch $labels.workload $labels.pod | query }}{{ . | first | value | humanizePercentage }}{{ end }} on {{ $labels.microarch }}{{ with $labels.pod }}, in pod {{ . }}{{ end }}."
            runbook: "docs/runbook.md#memstallmemorystallregression"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstallmemorystallregression{{ end }}"

    - name: memstall-dispatch-stall-share
      interval: 1m
      rules:
        - record: workload:memstall_dispatch_stall_share:p90
          expr: |-
            quantile by (job, cluster, microarch, namespace, workload) (0.9, replica:memstall_dispatch_stall_share:ratio_rate5m)
        - record: replica:memstall_dispatch_stall_share:median2h
          expr: |-
            quantile_over_time(0.5, replica:memstall_dispatch_stall_share:ratio_rate5m[2h] offset 1h)
            and count_over_time(replica:memstall_dispatch_stall_share:ratio_rate5m[2h] offset 1h) >= 45
        - record: workload:memstall_dispatch_stall_share:p90_median2h
          expr: |-
            quantile_over_time(0.5, workload:memstall_dispatch_stall_share:p90[2h] offset 1h)
            and count_over_time(workload:memstall_dispatch_stall_share:p90[2h] offset 1h) >= 45
        # The replica's own history; for a new one, that of the workload on its host;
        # on a new host, that of the workload's worse replicas anywhere.
        - record: replica:memstall_dispatch_stall_share:baseline
          expr: |-
            replica:memstall_dispatch_stall_share:median2h and replica:memstall_dispatch_stall_share:ratio_rate5m
            or 0 * replica:memstall_dispatch_stall_share:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload, instance) group_left
              max by (job, cluster, microarch, namespace, workload, instance) (replica:memstall_dispatch_stall_share:median2h)
            or 0 * replica:memstall_dispatch_stall_share:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload) group_left
              workload:memstall_dispatch_stall_share:p90_median2h
        - record: replica:memstall_dispatch_stall_share:median30m
          expr: |-
            quantile_over_time(0.5, replica:memstall_dispatch_stall_share:ratio_rate5m[30m] offset 15m)
            and count_over_time(replica:memstall_dispatch_stall_share:ratio_rate5m[30m] offset 15m) >= 15
        - record: workload:memstall_dispatch_stall_share:p90_median30m
          expr: |-
            quantile_over_time(0.5, workload:memstall_dispatch_stall_share:p90[30m] offset 15m)
            and count_over_time(workload:memstall_dispatch_stall_share:p90[30m] offset 15m) >= 15
        # The replica's own history; for a new one, that of the workload on its host;
        # on a new host, that of the workload's worse replicas anywhere.
        - record: replica:memstall_dispatch_stall_share:recent
          expr: |-
            replica:memstall_dispatch_stall_share:median30m and replica:memstall_dispatch_stall_share:ratio_rate5m
            or 0 * replica:memstall_dispatch_stall_share:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload, instance) group_left
              max by (job, cluster, microarch, namespace, workload, instance) (replica:memstall_dispatch_stall_share:median30m)
            or 0 * replica:memstall_dispatch_stall_share:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload) group_left
              workload:memstall_dispatch_stall_share:p90_median30m
        - alert: MemstallDispatchStallRegression
          expr: |-
            100 * (replica:memstall_dispatch_stall_share:ratio_rate5m - replica:memstall_dispatch_stall_share:baseline)
            and replica:memstall_dispatch_stall_share:ratio_rate5m > 1.12 * replica:memstall_dispatch_stall_share:baseline
            and replica:memstall_dispatch_stall_share:ratio_rate5m > 0.02 + replica:memstall_dispatch_stall_share:baseline
            unless (
              replica:memstall_dispatch_stall_share:ratio_rate5m <= 1.17 * replica:memstall_dispatch_stall_share:recent
              and replica:memstall_dispatch_stall_share:ratio_rate5m <= 1.25 * replica:memstall_dispatch_stall_share:baseline
              unless on (job, cluster, instance, microarch, namespace, workload, pod)
                ALERTS{alertname="MemstallDispatchStallRegression", alertstate="firing"}
            )
          for: 14m
          keep_firing_for: 10m
          labels:
            severity: "warning"
          annotations:
            summary: "{{ $labels.workload }} on {{ $labels.instance }}: Dispatch stall share up {{ printf \"%.0f\" $value }} points."
            description: "Dispatch stall share: {{ with printf `replica:memstall_dispatch_stall_share:ratio_rate5m{job=%q,cluster=%q,instance=%q,microarch=%q,workload=%q,pod=%q}` $labels.job $labels.cluster $labels.instance $labels.microarch $labels.workload $labels.pod | query }}{{ . | first | value | humanizePercentage }}{{ end }} against a baseline of {{ with printf `replica:memstall_dispatch_stall_share:baseline{job=%q,cluster=%q,instance=%q,microarch=%q,workload=%q,pod=%q}` $labels.job $labels.cluster $labels.instance $labels.microarch $labels.workload $labels.pod | query }}{{ . | first | value | humanizePercentage }}{{ end }} on {{ $labels.microarch }}{{ with $labels.pod }}, in pod {{ . }}{{ end }}."
            runbook: "docs/runbook.md#memstalldispatchstallregression"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstalldispatchstallregression{{ end }}"

    - name: memstall-remote-dram-share
      interval: 1m
      rules:
        - record: workload:memstall_remote_dram_share:p90
          expr: |-
            quantile by (job, cluster, microarch, namespace, workload) (0.9, replica:memstall_remote_dram_share:ratio_rate5m)
        - record: replica:memstall_remote_dram_share:median2h
          expr: |-
            quantile_over_time(0.5, replica:memstall_remote_dram_share:ratio_rate5m[2h] offset 1h)
            and count_over_time(replica:memstall_remote_dram_share:ratio_rate5m[2h] offset 1h) >= 45
        - record: workload:memstall_remote_dram_share:p90_median2h
          expr: |-
            quantile_over_time(0.5, workload:memstall_remote_dram_share:p90[2h] offset 1h)
            and count_over_time(workload:memstall_remote_dram_share:p90[2h] offset 1h) >= 45
        # The replica's own history; for a new one, that of the workload on its host;
        # on a new host, that of the workload's worse replicas anywhere.
        - record: replica:memstall_remote_dram_share:baseline
          expr: |-
            replica:memstall_remote_dram_share:median2h and replica:memstall_remote_dram_share:ratio_rate5m
            or 0 * replica:memstall_remote_dram_share:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload, instance) group_left
              max by (job, cluster, microarch, namespace, workload, instance) (replica:memstall_remote_dram_share:median2h)
            or 0 * replica:memstall_remote_dram_share:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload) group_left
              workload:memstall_remote_dram_share:p90_median2h
        - record: replica:memstall_remote_dram_share:median30m
          expr: |-
            quantile_over_time(0.5, replica:memstall_remote_dram_share:ratio_rate5m[30m] offset 15m)
            and count_over_time(replica:memstall_remote_dram_share:ratio_rate5m[30m] offset 15m) >= 15
        - record: workload:memstall_remote_dram_share:p90_median30m
          expr: |-
            quantile_over_time(0.5, workload:memstall_remote_dram_share:p90[30m] offset 15m)
            and count_over_time(workload:memstall_remote_dram_share:p90[30m] offset 15m) >= 15
        # The replica's own history; for a new one, that of the workload on its host;
        # on a new host, that of the workload's worse replicas anywhere.
        - record: replica:memstall_remote_dram_share:recent
          expr: |-
            replica:memstall_remote_dram_share:median30m and replica:memstall_remote_dram_share:ratio_rate5m
            or 0 * replica:memstall_remote_dram_share:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload, instance) group_left
              max by (job, cluster, microarch, namespace, workload, instance) (replica:memstall_remote_dram_share:median30m)
            or 0 * replica:memstall_remote_dram_share:ratio_rate5m
              + on (job, cluster, microarch, namespace, workload) group_left
              workload:memstall_remote_dram_share:p90_median30m
        - alert: MemstallRemoteDRAMRegression
          expr: |-
            100 * (replica:memstall_remote_dram_share:ratio_rate5m - replica:memstall_remote_dram_share:baseline)
            and replica:memstall_remote_dram_share:ratio_rate5m > 1.12 * replica:memstall_remote_dram_share:baseline
            and replica:memstall_remote_dram_share:ratio_rate5m > 0.05 + replica:memstall_remote_dram_share:baseline
            unless (
              replica:memstall_remote_dram_share:ratio_rate5m <= 1.17 * replica:memstall_remote_dram_share:recent
              and replica:memstall_remote_dram_share:ratio_rate5m <= 1.25 * replica:memstall_remote_dram_share:baseline
              unless on (job, cluster, instance, microarch, namespace, workload, pod)
                ALERTS{alertname="MemstallRemoteDRAMRegression", alertstate="firing"}
            )
          for: 14m
          keep_firing_for: 10m
          labels:
            severity: "warning"
          annotations:
            summary: "{{ $labels.workload }} on {{ $labels.instance }}: Remote DRAM share up {{ printf \"%.0f\" $value }} points."
            description: "Remote DRAM share: {{ with printf `replica:memstall_remote_dram_share:ratio_rate5m{job=%q,cluster=%q,instance=%q,microarch=%q,workload=%q,pod=%q}` $labels.job $labels.cluster $labels.instance $labels.microarch $labels.workload $labels.pod | query }}{{ . | first | value | humanizePercentage }}{{ end }} against a baseline of {{ with printf `replica:memstall_remote_dram_share:baseline{job=%q,cluster=%q,instance=%q,microarch=%q,workload=%q,pod=%q}` $labels.job $labels.cluster $labels.instance $labels.microarch $labels.workload $labels.pod | query }}{{ . | first | value | humanizePercentage }}{{ end }} on {{ $labels.microarch }}{{ with $labels.pod }}, in pod {{ . }}{{ end }}."
            runbook: "docs/runbook.md#memstallremotedramregression"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstallremotedramregression{{ end }}"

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
        # Each cgroup has its own threshold: 100 refaults a second under pressure, and infinity
        # (a division by 0) without. Where pressure is unknown, it follows from the cgroup's size.
        # Thrashing on a file shows mostly as I/O pressure.
        - alert: MemstallWorkloadThrashing
          expr: |-
            sum by (job, cluster, instance, namespace, workload, pod) (
              cgroup:memstall_refaults:rate5m >= (
                100 / (
                  max without (resource, kind) (cgroup:memstall_pressure_seconds:rate5m{resource!="cpu"})
                  >= bool 0.1
                )
                or clamp_min(
                  sum without (kind) (memstall_cgroup_memory_bytes{kind!="anon_huge"})
                    / 4096 / 300,
                  1000
                )
              )
            )
          for: 14m
          keep_firing_for: 10m
          labels:
            severity: "warning"
          annotations:
            summary: "{{ $labels.workload }} on {{ $labels.instance }} is thrashing."
            description: "Each second it reads back {{ humanize $value }} pages that were evicted{{ with $labels.pod }}, in pod {{ . }}{{ end }}. What it uses does not fit in the memory that it may have."
            runbook: "docs/runbook.md#memstallworkloadthrashing"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstallworkloadthrashing{{ end }}"

    - name: memstall-health
      interval: 1m
      rules:
        # A target is ours if its job says so or if it served our series. The alert's own
        # series remembers that for as long as the target stays down.
        - alert: MemstallDown
          expr: |-
            up == 0
            and on (job, cluster, instance) (
              up{job=~".*memstall.*"}
              or present_over_time(memstall_build_info[15m])
              or ALERTS{alertname="MemstallDown"}
            )
          for: 5m
          labels:
            severity: "warning"
          annotations:
            summary: "memstall on {{ $labels.instance }} has not answered for 5 minutes."
            description: "No regression on this host can raise an alert until it is scraped again."
            runbook: "docs/runbook.md#memstalldown"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstalldown{{ end }}"
        # The second condition keeps a host whose clock is merely behind from firing this.
        - alert: MemstallSamplesStale
          expr: |-
            time() - memstall_last_sample_timestamp_seconds
              > 3 * memstall_sample_interval_seconds + 60
            and changes(memstall_last_sample_timestamp_seconds[3m]) == 0
          for: 5m
          labels:
            severity: "warning"
          annotations:
            summary: "The newest sample on {{ $labels.instance }} is {{ humanizeDuration $value }} old."
            description: "memstall answers scrapes, but its sampler has stopped taking samples."
            runbook: "docs/runbook.md#memstallsamplesstale"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstallsamplesstale{{ end }}"
        - alert: MemstallSamplesMissed
          expr: |-
            rate(memstall_samples_missed_total[5m])
            / (rate(memstall_samples_missed_total[5m]) + rate(memstall_samples_total[5m]))
            > 0.1
          for: 15m
          labels:
            severity: "info"
          annotations:
            summary: "memstall on {{ $labels.instance }} misses {{ humanizePercentage $value }} of its samples."
            description: "The sampler cannot keep its interval. Counts arrive late, but are not lost."
            runbook: "docs/runbook.md#memstallsamplesmissed"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstallsamplesmissed{{ end }}"
        - alert: MemstallReloadFailed
          expr: |-
            memstall_config_last_reload_successful == 0
          for: 1m
          labels:
            severity: "warning"
          annotations:
            summary: "memstall on {{ $labels.instance }} refused its new configuration."
            description: "It runs on with the old one, and would fail to start if it were restarted."
            runbook: "docs/runbook.md#memstallreloadfailed"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstallreloadfailed{{ end }}"
        - alert: MemstallCountersStarved
          expr: |-
            count by (job, cluster, instance, microarch) (
              memstall_signal_status{status="starved"} == 1
            )
          for: 15m
          labels:
            severity: "warning"
          annotations:
            summary: "Signals without a counter on {{ $labels.instance }}: {{ $value }}."
            description: "Something else holds the {{ $labels.microarch }} counters, so these signals have no series."
            runbook: "docs/runbook.md#memstallcountersstarved"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstallcountersstarved{{ end }}"
        # A host that never had a PMU, a CPU that lacks a signal, or a guest whose
        # hypervisor has always filtered it, has lost nothing.
        - alert: MemstallCountersLost
          expr: |-
            count by (job, cluster, instance, microarch, status) (
              memstall_signal_status{status="denied"} == 1
              or
              memstall_signal_status{status="implausible"} == 1
              and on (job, cluster, instance, microarch)
                memstall_signal_status{status="implausible", signal="cycles"} == 1
              or
              memstall_signal_status{status=~"implausible|no_pmu|paused|unsupported"} == 1
              and on (job, cluster, instance, signal) max_over_time(memstall_signal_up[6h]) == 1
              unless on (job, cluster, instance, signal) memstall_signal_up == 1
            )
          for: 15m
          labels:
            severity: "warning"
          annotations:
            summary: "Signals no longer counted on {{ $labels.instance }}: {{ $value }}, as {{ $labels.status }}."
            description: "Their series are withdrawn. The daemon's status page gives the reason for each."
            runbook: "docs/runbook.md#memstallcounterslost"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstallcounterslost{{ end }}"
        - alert: MemstallWorkloadsHidden
          expr: |-
            rate(memstall_cgroups_hidden_cpu_seconds_total[5m]) >= 0.05
          for: 15m
          labels:
            severity: "warning"
          annotations:
            summary: "{{ printf \"%.2f\" $value }} cores of work on {{ $labels.instance }} have no series of their own."
            description: "Their cgroups found no room, so their counts go to an ancestor and can raise no alert."
            runbook: "docs/runbook.md#memstallworkloadshidden"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstallworkloadshidden{{ end }}"
        # Version 0.1.0 does not say whether its mode is the configured one. There, only a
        # fall from bpf counts.
        - alert: MemstallAttributionDegraded
          expr: |-
            memstall_cgroup_mode == 1
            and on (job, cluster, instance) (
              memstall_cgroup_mode_degraded == 1
              or rate(memstall_attribution_overflow_seconds_total[5m]) >= 0.05
              or present_over_time(memstall_cgroup_mode{mode="bpf"}[6h])
              unless on (job, cluster, instance) (memstall_cgroup_mode{mode="bpf"} or memstall_cgroup_mode_degraded)
            )
          for: 15m
          labels:
            severity: "warning"
          annotations:
            summary: "memstall on {{ $labels.instance }} cannot tell all its workloads apart."
            description: "{{ if eq $labels.mode \"bpf\" }}Its BPF map is full, so some work is charged to /.{{ else }}The cgroup mode that it was to use is refused, and it has fallen back to {{ $labels.mode }}.{{ end }}"
            runbook: "docs/runbook.md#memstallattributiondegraded"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstallattributiondegraded{{ end }}"
        - alert: MemstallViewPartial
          expr: |-
            memstall_cgroup_view_partial == 1
          for: 15m
          labels:
            severity: "warning"
          annotations:
            summary: "memstall on {{ $labels.instance }} sees only a part of the host's cgroups."
            description: "The work of the others has no series of its own, and can raise no alert."
            runbook: "docs/runbook.md#memstallviewpartial"
            runbook_url: "{{ with query \"memstall:runbook:info\" }}{{ . | first | label \"url\" }}#memstallviewpartial{{ end }}"

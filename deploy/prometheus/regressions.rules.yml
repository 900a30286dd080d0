# Written by `make deploy-files` from deploy/generate. Edit it there.
groups:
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

# One notification for one cause. Give the receiver `memstall` a destination, or merge the route
# and the inhibit_rules into a configuration of your own. Have Prometheus load
# notifications.rules.yml, beside this file, too.
route:
  receiver: memstall
  routes:
    - receiver: memstall
      matchers: ['alertname =~ "Memstall.+"']
      # Health alerts: one notification for each kind of trouble, however many hosts have it.
      group_by: [alertname, cluster]
      # Rules are evaluated once a minute, and an inhibiting alert may be one evaluation later.
      group_wait: 3m
      group_interval: 10m
      repeat_interval: 24h
      routes:
        - matchers: ['alertname = "MemstallNoisyNeighbour"']
          group_by: [cluster, neighbour]
        - matchers: ['alertname =~ "Memstall(.+Regression|WorkloadThrashing|WorkloadSlowed)"']
          group_by: [cluster, namespace, workload]
        - matchers: ['alertname = "MemstallRegressionAccepted"']
          group_by: [alertname, cluster, namespace, workload]
          group_wait: 30m

receivers:
  - name: memstall
    # webhook_configs: [{url: "http://127.0.0.1:5001/"}]

inhibit_rules:
  # One alert stands for all of a workload's replicas, so those that follow later send nothing.
  - source_matchers: ['alertname = "MemstallWorkloadSlowed"']
    target_matchers: ['alertname =~ "Memstall(.+Regression|WorkloadThrashing)"']
    equal: [job, cluster, namespace, workload]

  # A neighbour's victims belong to any workload. Every other regression has the alert above.
  - source_matchers: ['alertname = "MemstallNoisyNeighbour"']
    target_matchers: ['alertname =~ "Memstall.+Regression"']
    equal: [job, cluster]

  # Within a replica, a cause silences its effects.
  - source_matchers: ['alertname = "MemstallWorkloadThrashing"']
    target_matchers: ['alertname =~ "Memstall.+Regression"']
    equal: &replica [job, cluster, instance, namespace, workload, pod]
  - source_matchers: ['alertname =~ "Memstall(CacheMiss|TLBMiss|RemoteDRAM)Regression"']
    target_matchers: ['alertname =~ "Memstall(Memory|Dispatch)StallRegression"']
    equal: *replica
  - source_matchers: ['alertname = "MemstallMemoryStallRegression"']
    target_matchers: ['alertname = "MemstallDispatchStallRegression"']
    equal: *replica

  # Likewise within a host.
  - source_matchers: ['alertname =~ "Memstall(Down|SamplesStale)"']
    target_matchers: ['alertname =~ "Memstall(SamplesMissed|Counters.+)"']
    equal: &host [job, cluster, instance]
  - source_matchers: ['alertname = "MemstallAttributionDegraded"']
    target_matchers: ['alertname = "MemstallWorkloadsHidden"']
    equal: *host

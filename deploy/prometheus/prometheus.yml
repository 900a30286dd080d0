# Scrapes a memstall on this host and evaluates the rules beside this file:
#   prometheus --config.file=deploy/prometheus/prometheus.yml
global:
  scrape_interval: 15s

rule_files:
  - "*.rules.yml"

scrape_configs:
  - job_name: memstall
    static_configs:
      - targets: ["127.0.0.1:10064"]

"""The Grafana dashboards. The first row of each has data on any host, with a PMU or without."""
from .fleet import fleet
from .host import host
from .panels import Dashboard
from .workload import workload


def dashboards() -> list[Dashboard]:
    return [fleet(), host(), workload()]

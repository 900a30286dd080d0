"""The shipped dashboards, their queries, and the rules of Grafana's dashboard-linter."""
import json
import re

from harness import ROOT

NAMES = ("fleet", "host", "workload")
DATASOURCE = {"type": "prometheus", "uid": "${datasource}"}
# Those of Grafana's that are in use.
UNITS = {"none", "short", "percentunit", "cps", "Bps", "bytes"}
STRING = r'"(?:[^"\\]|\\.)*"'
NOT_METRICS = {"and", "or", "unless", "offset", "bool", "group_left"}


def load(name):
    return json.loads((ROOT / f"deploy/grafana/dashboards/{name}.json").read_text())


def panels(dashboard):
    return [panel for panel in dashboard["panels"] if panel["type"] != "row"]


def interpolate(query, **values):
    """As Grafana does; a variable without a value here is at All."""
    values = {"job": ".+", "cluster": ".*", "instance": ".+", "workload": ".+",
              "__rate_interval": "1m"} | values
    return re.sub(r"\$([a-z_]+)", lambda match: values[match[1]], query)


def selectors(query):
    """Each metric in the query, as (the text before it, name, matchers, range)."""
    query = re.sub(r"\b(?:by|on|ignoring|group_left) \([^)]*\)", "()", query)
    pattern = rf"{STRING}|\b([a-zA-Z_][\w:]*)\b(?![\w:]| ?\()(\{{.*?\}})?(\[.*?\])?"
    return [(query[:match.start()], *match.groups("")) for match in re.finditer(pattern, query)
            if match[1] and match[1] not in NOT_METRICS]


def lint_query(query):
    for before, name, matchers, window in selectors(query):
        for label in ("job", "instance"):
            if f'{label}=~"${label}"' not in matchers:
                yield f"target-{label}-rule"
        in_rate = re.search(r"\b(rate|irate|increase)\($", before)
        if name.endswith("_total") and not in_rate:
            yield "target-counter-agg-rule"
        if in_rate and window != "[$__rate_interval]":
            yield "target-rate-interval-rule"


def lint_panel(panel):
    if panel.get("datasource") != DATASOURCE:
        yield "panel-datasource-rule"
    if not (panel.get("title") and panel.get("description")):
        yield "panel-title-description-rule"
    if panel["fieldConfig"]["defaults"].get("unit") not in UNITS:
        yield "panel-units-rule"
    if not panel.get("targets"):
        yield "panel-no-targets-rule"
    for target in panel.get("targets", ()):
        yield from lint_query(target["expr"])


def lint(dashboard):
    """The names of the rules that are broken. Whether a query parses is for Prometheus to say."""
    def has(name, **wanted):
        return any(variable["name"] == name and wanted.items() <= variable.items()
                   for variable in dashboard["templating"]["list"])
    if not has("datasource", type="datasource", label="Data source", query="prometheus"):
        yield "template-datasource-rule"
    for name in ("job", "instance"):
        if not has(name, type="query", label=name.title(), datasource=DATASOURCE, multi=True,
                   allValue=".+"):
            yield f"template-{name}-rule"
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query" and variable.get("refresh") != 2:
            yield "template-on-time-change-reload-rule"
        if variable["type"] == "query" and not variable_query(variable):
            yield "template-label-promql-rule"
    if dashboard.get("editable") is not False:
        yield "uneditable-dashboard"
    for panel in panels(dashboard):
        yield from lint_panel(panel)


def variable_query(variable):
    """The selector and label of a label_values() variable."""
    match = re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"])
    return match and match.groups()

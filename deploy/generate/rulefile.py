"""Rule files as text, laid out for people to read."""
import json
from textwrap import indent

NOTICE = "# Written by `make deploy-files` from deploy/generate. Edit it there.\n"


def comment(text: str) -> str:
    return indent(text, "# ") + "\n"


def mapping(key: str, values: dict[str, str]) -> str:
    lines = "".join(f"    {name}: {json.dumps(value)}\n" for name, value in values.items())
    return f"  {key}:\n{lines}"


def rule(kind: str, name: str, expression: str) -> str:
    return f"- {kind}: {name}\n  expr: |-\n{indent(expression, '    ')}\n"


def record(name: str, expression: str) -> str:
    return rule("record", name, expression)


def group(name: str, rules: list[str]) -> str:
    """The interval is fixed, because the baselines count their samples as minutes."""
    return f"- name: {name}\n  interval: 1m\n  rules:\n{indent(''.join(rules), '    ')}"


def rule_file(groups: list[str]) -> str:
    return f"{NOTICE}groups:\n" + indent("\n".join(groups), "  ")


def prometheus_rule(rule_files: list[str]) -> str:
    """The groups of these files, as the Prometheus operator's resource."""
    groups = "\n".join(text.partition("groups:\n")[2] for text in rule_files)
    return f"""{NOTICE}\
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: memstall
  namespace: memstall
  labels:
    app.kubernetes.io/name: memstall
spec:
  groups:
{indent(groups, "  ")}"""

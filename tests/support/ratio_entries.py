"""What follows from config/ratios.yaml, so that a new entry needs no change to a test."""
import yaml

from harness import ROOT

ENTRIES = yaml.safe_load((ROOT / "config/ratios.yaml").read_text()).values()


def signals(entry):
    return {entry["numerator"], entry.get("denominator") or entry["rest"]}


def without_software_ratios(titles):
    """Those of top's `titles` that are not for a ratio of the default signals that need no PMU."""
    software = {entry["top"]["title"] for entry in ENTRIES
                if "top" in entry and signals(entry) <= {"page_faults", "context_switches"}}
    return [title for title in titles if title not in software]

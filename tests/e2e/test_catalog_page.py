"""The signal-by-CPU page."""
import subprocess
import sys

from event_names import dump
from harness import ROOT


def test_the_page_is_what_the_catalog_gives():
    page = subprocess.run([sys.executable, ROOT / "tests/catalog/signals_page.py"], check=True,
                          input=dump().encode(), stdout=subprocess.PIPE).stdout
    assert (ROOT / "docs/signals.md").read_bytes() == page, "run `make signals-page`"

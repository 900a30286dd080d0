"""The examples in the docs, for tests that run them."""
import re

from harness import ROOT


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)

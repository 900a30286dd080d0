"""The text and the examples of the manual, for tests that check them."""
import re

from harness import ROOT


def anchor(heading):
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def section(link):
    """The text under a second-level heading, given as "page.md#anchor"."""
    page, wanted = link.split("#")
    parts = (ROOT / "docs" / page).read_text().split("\n## ")
    (text,) = [part for part in parts if anchor(part.splitlines()[0]) == wanted]
    return text


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)

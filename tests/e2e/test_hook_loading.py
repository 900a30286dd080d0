"""This kernel's verifier accepts the hook at every size, whichever clang built it."""
import os
import shutil
import subprocess

import pytest
from harness import BUILD, ROOT, needs_root
from hook_loading import assert_loads_at_every_size


@needs_root
@pytest.mark.parametrize("version", [v for v in range(13, 40) if shutil.which(f"clang-{v}")])
def test_the_hook_loads(version):
    """Each version lays the hook out differently, and a verifier may refuse only one layout."""
    build = os.path.relpath(BUILD, ROOT)
    program = f"{build}/clang-{version}/load_hook"
    subprocess.run([os.environ.get("MAKE", "make"), "-s", f"BUILD={build}", program], cwd=ROOT,
                   check=True)
    assert_loads_at_every_size(subprocess.check_output([ROOT / program], text=True))

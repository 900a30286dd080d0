"""Each fuzz target still builds, and passes its seeds under the sanitizers."""
import subprocess

import pytest
from harness import BUILD, ROOT

FUZZ = ROOT / "tests/fuzz"


@pytest.mark.parametrize("target", sorted(p.stem[len("fuzz_"):] for p in FUZZ.glob("fuzz_*.c")))
def test_seeds_pass(target):
    seeds = sorted(str(seed) for seed in (FUZZ / "seeds" / target).iterdir())
    done = subprocess.run([BUILD / "fuzzers" / target, *seeds], capture_output=True, text=True,
                          errors="replace", timeout=120)
    assert done.returncode == 0, done.stderr
    assert seeds and done.stdout.splitlines() == seeds

"""Checks what tests/programs/load_hook.c prints, on this kernel or the guest's."""
VERIFIER_LIMIT = 1_000_000


def assert_loads_at_every_size(output):
    """With a wide margin, because other kernels' verifiers go through more than these."""
    print(output)
    rows = [line.split(maxsplit=2) for line in output.splitlines()]
    assert {(events, cgroups) for events, cgroups, _ in rows} >= {("64", "v1"), ("64", "v2")}
    for events, cgroups, verified in rows:
        assert verified.isdigit(), f"{events} events on cgroup {cgroups}: {verified}"
        assert int(verified) < VERIFIER_LIMIT / 4

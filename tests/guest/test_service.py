"""The installed units, under a real systemd."""
import re

import pytest

from pki import Authority
from processes import assert_none_fell, capabilities, parse_status

SUCCESSFUL = "memstall_config_last_reload_successful"


@pytest.fixture(scope="module")
def boot(guest, tmp_path_factory):
    authority = Authority(tmp_path_factory.mktemp("pki") / "ours")
    return guest("""
        trap 'journalctl -o cat -u memstall >daemon.log' EXIT
        show() { systemctl show --value -p "$1" memstall; }
        online() { echo $1 >/sys/devices/system/cpu/cpu1/online; }
        restarted() { [ "$(show NRestarts) $(show ActiveState)" = "1 active" ]; }
        printf '%s\\n' [Service] Type=oneshot Slice=work.slice CPUAffinity=1 \\
            'ExecStart=counted_loop 100000000' >/etc/systemd/system/work.service
        record() {
            systemctl start work
            scrape $1
            systemctl show memstall >$1.unit
            for pid in $(</sys/fs/cgroup/system.slice/memstall.service/cgroup.procs); do
                cat /proc/$pid/status >$1.$(</proc/$pid/comm)
            done
        }
        systemctl daemon-reload
        systemctl start work.slice
        systemd-analyze verify --man=no memstall.service memstall.socket >verify 2>&1
        systemd-analyze security memstall.service >security

        for level in 3 2; do
            echo $level >/proc/sys/kernel/perf_event_paranoid
            systemctl restart memstall
            record paranoid-$level
            online 0
            online 1
            scrape returned-$level
            record replugged-$level
        done

        event=PERF_COUNT_SW_PAGE_FAULTS_MIN
        echo "{interval: 2s, custom_signals: {name: minor, event: $event}}" \\
            >/etc/memstall/memstall.yml
        systemctl reload memstall
        record reloaded
        echo "interval: often" >/etc/memstall/memstall.yml
        systemctl reload memstall || echo $? >bad-reload
        record refused
        echo "cpus: {exclude: '0'}" >/etc/memstall/memstall.yml
        systemctl reload memstall
        record excluding

        kill -STOP $(show MainPID)
        nap 30
        await restarted
        record revived

        id=$(printf '%064d' 7)
        store=/home/ann/.local/share/containers/storage/overlay-containers
        mkdir -p $store
        echo '[{"id": "'$id'", "names": ["notebook"]}]' >$store/containers.json
        chmod 700 /home/ann
        echo ann:x:1000:1000::/home/ann:/bin/sh >>/etc/passwd
        mkdir -p /sys/fs/cgroup/rootless/user-1000.slice/libpod-$id.scope
        echo "interval: 1s" >/etc/memstall/memstall.yml
        systemctl restart memstall
        scrape idle
        in_cgroup rootless/user-1000.slice/libpod-$id.scope counted_loop 1000000
        scrape rootless

        systemctl stop memstall
        show Result >stopped
        systemctl start memstall.socket
        record activated

        install -m 600 server.crt server.key /etc/memstall
        echo "tls_server_config: {cert_file: server.crt, key_file: server.key}" \\
            >/etc/memstall/web.yml
        echo ARGS=--web.config.file=/etc/memstall/web.yml >/etc/default/memstall
        systemctl restart memstall
        await curl -sf --cacert authority.crt -o tls.prom https://127.0.0.1:10064/metrics
    """, cpus=2, icount=0, systemd=True, timeout=1800,
                 files=[authority.cert, *authority.issue_server()])


def unit(boot, name):
    return dict(line.split("=", 1) for line in boot.text(f"{name}.unit").splitlines())


def assert_counts(boot, name):
    scrape = boot.scrape(name)
    assert unit(boot, name)["ActiveState"] == "active"
    assert scrape.total("memstall_cgroup_mode", mode="bpf") == 1
    assert scrape.total("memstall_cgroup_view_partial") == 0
    assert sum(s.value for s in scrape.select("memstall_cgroup_instructions_total")
               if s.labels["cgroup"].startswith("/work.slice")) >= 1e8


@pytest.mark.parametrize("level, extra", [(3, {"sys_admin"}), (2, set())])
def test_it_counts_with_no_more_than_the_paranoid_level_demands(boot, level, extra):
    name = f"paranoid-{level}"
    assert_counts(boot, name)
    assert unit(boot, name)["StatusText"].startswith("Counting")
    sampler, server = (parse_status(boot.text(f"{name}.{process}"))
                       for process in ("memstall", "memstall-server"))
    assert capabilities(sampler["CapPrm"]) == {"perfmon", "bpf", "dac_read_search"} | extra
    assert not capabilities(server["CapPrm"])
    for process in sampler, server:
        assert "0" not in process["Uid"].split() and process["Seccomp"] == "2"


@pytest.mark.parametrize("level", [3, 2])
def test_counting_resumes_on_a_cpu_that_left_and_returned(boot, level):
    before, returned, after = (boot.scrape(f"{name}-{level}")
                               for name in ("paranoid", "returned", "replugged"))
    for series, labels in (("cpu", {"cpu": "1"}), ("cgroup", {"cgroup": "/work.slice"})):
        name = f"memstall_{series}_instructions_total"
        assert after.total(name, **labels) - returned.total(name, **labels) >= 1e8
    assert_none_fell(before, returned)
    assert_none_fell(returned, after)


def test_it_survives_reloads_and_systemctl_reports_a_bad_one(boot):
    names = ["replugged-2", "reloaded", "refused", "excluding"]
    assert len({unit(boot, name)["MainPID"] for name in names}) == 1
    before, reloaded, refused, excluding = scrapes = [boot.scrape(name) for name in names]
    assert [scrape.total(SUCCESSFUL) for scrape in scrapes] == [1, 1, 0, 1]
    assert refused.total("memstall_sample_interval_seconds") == 2
    assert refused.status("custom_minor") == "counting"  # so libpfm4 loads inside the sandbox
    assert int(boot.text("bad-reload")) != 0
    assert unit(boot, "refused")["ActiveState"] == "active"
    assert_none_fell(before, reloaded)
    assert_none_fell(reloaded, refused)
    assert parse_status(boot.text("excluding.memstall"))["Cpus_allowed_list"] == "1"


def test_the_watchdog_restarts_a_stopped_daemon(boot):
    assert_counts(boot, "revived")
    assert unit(boot, "revived")["MainPID"] != unit(boot, "excluding")["MainPID"]
    assert "Watchdog timeout" in boot.text("daemon.log")


def test_it_stops_cleanly_and_a_scrape_starts_it_through_its_socket(boot):
    assert boot.text("stopped") == "success\n"
    assert unit(boot, "activated")["ActiveState"] == "active"
    assert boot.scrape("activated").status("instructions") == "counting"


def test_it_serves_tls_from_inside_the_sandbox_with_a_key_that_only_root_may_read(boot):
    assert boot.scrape("tls").status("instructions") == "counting"


def test_it_reads_the_name_of_a_rootless_container_from_inside_the_sandbox(boot):
    assert boot.scrape("rootless").total("memstall_cgroup_instructions_total",
                                         workload="notebook") > 0


def test_it_reads_the_cgroups_files_from_inside_the_sandbox(boot):
    scrape, own = boot.scrape("rootless"), "/system.slice/memstall.service"
    assert scrape.total("memstall_cgroup_memory_bytes", cgroup=own, kind="anon") > 1e5
    assert len(scrape.select("memstall_cgroup_pressure_seconds_total", cgroup=own)) == 6


def test_the_journal_gets_levels_instead_of_time_stamps(boot):
    assert re.search(r"^memstall \S+ is listening on", boot.text("daemon.log"), re.M)


def test_systemd_finds_no_fault_and_an_exposure_of_at_most_2_5(boot):
    assert "memstall" not in boot.text("verify")
    exposure = float(re.search(r"Overall exposure level.*: ([\d.]+)", boot.text("security"))[1])
    print(f"exposure {exposure}")
    assert exposure <= 2.5

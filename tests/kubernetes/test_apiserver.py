"""The manifests against a real kube-apiserver. No kubelet runs, so no pod starts.

The operator's two resources have stand-in definitions, which check only metadata. It has passed
with Kubernetes 1.34.3 and etcd 3.4.16, from:

    micromamba create -p /tmp/k8s -c conda-forge kubernetes-server kubernetes-client etcd
    PATH=/tmp/k8s/bin:$PATH make check-kubernetes
"""
import contextlib
import json
import re
import secrets
import shlex
import shutil
import subprocess

import pytest

from harness import free_port, wait_for
from manifests import FOLDER, MANIFESTS, POD
from manual import section

PROGRAMS = ("etcd", "kube-apiserver", "kubectl", "openssl")


@contextlib.contextmanager
def running(folder, *command):
    with (folder / f"{command[0]}.log").open("wb") as log:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    try:
        yield
    finally:
        process.kill()
        process.wait()


def stand_in_definition(kind):
    """Without the operator's schema, so the server checks these resources' metadata only."""
    plural = kind.lower() + "s"
    return {
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.monitoring.coreos.com"},
        "spec": {"group": "monitoring.coreos.com", "scope": "Namespaced",
                 "names": {"kind": kind, "plural": plural},
                 "versions": [{"name": "v1", "served": True, "storage": True, "schema": {
                     "openAPIV3Schema": {"type": "object",
                                         "x-kubernetes-preserve-unknown-fields": True}}}]}}


def client(folder, port, token):
    (folder / "kubeconfig").write_text("")

    def kubectl(*args, given=None, check=True):
        result = subprocess.run(
            ["kubectl", f"--kubeconfig={folder}/kubeconfig", f"--cache-dir={folder}/cache",
             f"--server=https://127.0.0.1:{port}", f"--token={token}",
             f"--certificate-authority={folder}/apiserver.crt", *args],
            input=json.dumps(given), text=True, capture_output=True)
        assert not check or result.returncode == 0, result.stderr
        return result
    return kubectl


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    missing = [program for program in PROGRAMS if not shutil.which(program)]
    assert not missing, f"not on PATH: {missing}; see the top of this file"
    folder, token = tmp_path_factory.mktemp("cluster"), secrets.token_hex()
    (folder / "tokens").write_text(f"{token},tester,1,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", folder / "key"], check=True, capture_output=True)
    etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port = free_port()
    run = client(folder, port, token)
    with running(folder, "etcd", f"--data-dir={folder}/etcd", f"--listen-client-urls={etcd}",
                 f"--advertise-client-urls={etcd}", f"--listen-peer-urls={peer}"), \
            running(folder, "kube-apiserver", f"--etcd-servers={etcd}", f"--cert-dir={folder}",
                    "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
                    "--endpoint-reconciler-type=none", f"--secure-port={port}",
                    f"--token-auth-file={folder}/tokens", "--authorization-mode=RBAC",
                    "--service-cluster-ip-range=10.0.0.0/24", "--service-account-issuer=test",
                    f"--service-account-key-file={folder}/key",
                    f"--service-account-signing-key-file={folder}/key"):
        wait_for(lambda: run("get", "--raw=/readyz", check=False).returncode == 0,
                 f"kube-apiserver, whose log is in {folder}", timeout=180)
        for kind in ("PodMonitor", "PrometheusRule"):
            run("create", "-f", "-", given=stand_in_definition(kind))
        run("wait", "--for=condition=established", "crd", "--all")
        run("apply", "--validate=strict", "--warnings-as-errors", "-f", FOLDER)
        yield run


def test_every_manifest_is_stored(kubectl):
    stored = json.loads(kubectl("get", "-f", FOLDER, "-o", "json").stdout)["items"]
    assert {item["kind"] for item in stored} == set(MANIFESTS)


def test_a_misspelt_field_would_be_refused(kubectl):
    wrong = json.dumps(MANIFESTS["DaemonSet"]).replace("readOnlyRoot", "readonlyRoot")
    result = kubectl("apply", "--validate=strict", "-f", "-", given=json.loads(wrong), check=False)
    assert "unknown field" in result.stderr


def test_the_pod_is_admitted_in_its_namespace_but_not_at_the_baseline_level(kubectl):
    def create_pod(namespace):
        kubectl("-n", namespace, "create", "serviceaccount", "default")
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "one"}, "spec": POD["spec"]}
        return kubectl("-n", namespace, "create", "-f", "-", given=pod, check=False)
    assert create_pod("memstall").returncode == 0
    kubectl("create", "namespace", "strict")
    kubectl("label", "namespace", "strict", "pod-security.kubernetes.io/enforce=baseline")
    assert "violates PodSecurity" in create_pod("strict").stderr


def test_the_documented_changes_apply(kubectl):
    page = section("running.md#kubernetes").replace("\\\n", "")
    for command in re.findall(r"^    kubectl (-n memstall .*)", page, re.M):
        kubectl(*shlex.split(command))
    stored = kubectl("-n", "memstall", "get", "daemonset", "memstall", "-o", "json").stdout
    (container,) = json.loads(stored)["spec"]["template"]["spec"]["containers"]
    assert "SYS_ADMIN" in container["securityContext"]["capabilities"]["add"]
    assert container["image"].startswith("registry.example/")

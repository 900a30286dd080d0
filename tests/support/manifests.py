"""The Kubernetes manifests, by kind."""
import yaml

from harness import ROOT

FOLDER = ROOT / "deploy/kubernetes"
MANIFESTS = {manifest["kind"]: manifest for path in sorted(FOLDER.glob("*.yaml"))
             for manifest in yaml.safe_load_all(path.read_text())}
POD = MANIFESTS["DaemonSet"]["spec"]["template"]
(CONTAINER,) = POD["spec"]["containers"]

# SPDX-License-Identifier: GPL-2.0-only
"""A Kubernetes cluster in the guest, with a namespace at the `restricted` pod security level."""

import json
import shlex

from engine_guest import CONTEXT

_KUBECTL = "kubectl --namespace=restricted"
# The example's CPU limit would also be its request, and three of those do not fit on the node.
_SMALL_REQUEST = {"name": "library", "resources": {"requests": {"cpu": "100m"}}}


class Cluster:
    def __init__(self, docker):
        """The pause image, which holds a pod's namespaces, only has to sleep."""
        self._guest = guest = docker.guest
        pause = r'FROM debian:12-slim\nUSER 65535\nENTRYPOINT ["sleep", "infinity"]\n'
        guest.run(f"printf '{pause}' | {docker.command} build --tag pause:1 -")
        self._docker = docker
        self.load("pause:1")
        guest.run("/mnt/engines/cluster.sh")
        self.kubectl("create namespace restricted")
        self.kubectl("label namespace restricted pod-security.kubernetes.io/enforce=restricted")
        self.kubectl("wait --for=create --timeout=10m serviceaccount/default")

    def load(self, images):
        self._docker.run(f"save {images} | ctr --namespace k8s.io images import -")

    def kubectl(self, arguments):
        return self._guest.run(f"{_KUBECTL} {arguments}")

    def refusal(self, arguments):
        return self._guest.run(f"! {_KUBECTL} {arguments}")

    def deploy(self, replicas):
        spec = {"replicas": replicas, "template": {"spec": {"containers": [_SMALL_REQUEST]}}}
        patch = f"--patch {shlex.quote(json.dumps({'spec': spec}))} --output yaml"
        self.kubectl(f"patch --local -f {CONTEXT}/deployment.yaml {patch} >/tmp/deployment.yaml")
        self.kubectl("create --validate=false -f /tmp/deployment.yaml")

    def ready_pods(self, name="library"):
        """Waits for the Deployment, and returns the address of each pod by its name."""
        report = f"{_KUBECTL} describe pods; tail /var/log/pods/*/*/*.log /var/log/kubelet.log"
        self.kubectl(f"rollout status --timeout=10m deployment/{name} || {{ {report}; false; }}")
        pods = json.loads(self.kubectl(f"get pods --selector app={name} --output json"))["items"]
        pods = [pod for pod in pods if "deletionTimestamp" not in pod["metadata"]]
        assert all(pod["status"]["containerStatuses"][0]["restartCount"] == 0 for pod in pods)
        return {pod["metadata"]["name"]: pod["status"]["podIP"] for pod in pods}

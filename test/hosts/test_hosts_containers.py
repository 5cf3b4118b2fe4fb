# SPDX-License-Identifier: GPL-2.0-only
"""examples/container under the real engines, with their default profiles. One boot a kernel."""

import json
import shlex

import engine_guest
import engine_parts
import pytest
from engine_client import Engine, ask
from engine_cluster import Cluster
from host_glibc import GLIBC_2_36
from host_kernels import LINUX_6_1, LINUX_6_12

from thawlab.lab import Lab
from thawlab.procfs import MIB

NO_CAPABILITIES = "0" * 16
# CAP_SYS_PTRACE, CAP_SYS_ADMIN and CAP_CHECKPOINT_RESTORE, none of which an engine grants unasked.
CRIU_CAPABILITIES = 1 << 19 | 1 << 21 | 1 << 40
CONFINED = {
    "Uid": "10001 10001 10001 10001",
    "CapEff": NO_CAPABILITIES,
    "Seccomp": "2",
    "Yama": "1",
    "FileSystem": "overlay",
}
LOCKED_DOWN = CONFINED | {"CapBnd": NO_CAPABILITIES, "ReadOnly": "true", "JavaPid": "1"}
DOCKER_PROFILE = {"AppArmor": "docker-default (enforce)"}

pytestmark = pytest.mark.containers


@pytest.fixture(scope="module")
def context(module_lab, runtime):
    GLIBC_2_36.require()
    return engine_guest.make_context(module_lab, runtime)


@pytest.fixture(scope="module", params=[LINUX_6_1, LINUX_6_12], ids=str)
def guest(request, context):
    with Lab() as lab, engine_guest.boot(lab, request.param, context) as guest:
        yield guest


@pytest.fixture(scope="module")
def docker(guest):
    guest.run("start_docker")
    docker = Engine(guest, "DOCKER_BUILDKIT=1 BUILDKIT_PROGRESS=plain docker")
    assert docker.run("info --format '{{.CgroupVersion}}'") == "2"
    docker.import_base()
    return docker


@pytest.fixture(scope="module")
def image(docker):
    docker.build("by-buildkit")
    return "by-buildkit"


def assert_facts(facts, expected):
    assert {name: facts[name] for name in expected} == expected


def assert_built_unprivileged(original, expected):
    assert_facts(original, CONFINED | expected)
    assert int(original["CapBnd"], 16) & CRIU_CAPABILITIES == 0


def assert_docker_serves(docker, image):
    with docker.serve(image, 8001, "--cpus=1 --memory=600m") as address:
        original, copy = (ask(docker.guest, address, page) for page in ("original", "copy"))
    assert_built_unprivileged(original, DOCKER_PROFILE | {"Processors": "2"})
    limits = {"Processors": "1", "Memory": str(600 * MIB)}
    assert_facts(copy, LOCKED_DOWN | DOCKER_PROFILE | limits)
    assert copy["LocalHost"].startswith("copy-8001/")


def test_docker_builds_with_buildkit_and_serves(docker, image):
    assert_docker_serves(docker, image)


def test_docker_builds_with_its_older_builder_and_serves(docker):
    Engine(docker.guest, "DOCKER_BUILDKIT=0 docker").build("by-older-builder")
    assert_docker_serves(docker, "by-older-builder")


def test_gvisor_restores_what_docker_built(docker, image):
    if not docker.guest.run("uname -r").startswith(f"{LINUX_6_1.series}."):
        pytest.skip("on a later kernel, Debian 12's runsc takes any network for the host's")
    assert "gVisor" in docker.run("run --rm --runtime=runsc debian:12-slim dmesg")
    with docker.serve(image, 8002, "--runtime=runsc") as address:
        copy = ask(docker.guest, address, "copy")
    assert_facts(copy, {"JavaPid": "1", "CapEff": NO_CAPABILITIES})
    assert copy["LocalHost"].startswith("copy-8002/")


def test_rootless_podman_builds_and_serves(guest):
    options = "--storage-driver=overlay --cgroup-manager=cgroupfs --events-backend=file"
    podman = Engine(guest, f"as_app podman {options}")
    podman.import_base()
    podman.build("by-podman")
    with podman.serve("by-podman", 8003) as address:
        original, copy = (ask(guest, address, page) for page in ("original", "copy"))
    # Only root can load an AppArmor profile, so rootless Podman has none.
    rootless = {"UidMap": f"0 {guest.run('as_app id -u')} 1"}
    assert_built_unprivileged(original, rootless)
    assert_facts(copy, LOCKED_DOWN | rootless)
    assert copy["LocalHost"].startswith("copy-8003/")


@pytest.fixture(scope="module")
def cluster(docker):
    if not engine_parts.kubernetes():
        pytest.skip("Kubernetes comes from conda-forge, and micromamba is missing")
    return Cluster(docker)


def test_a_restricted_deployment_scales_from_one_pod_to_three(guest, docker, image, cluster):
    docker.run(f"tag {image} library:1")
    cluster.load("library:1")
    assert 'violates PodSecurity "restricted' in cluster.refusal("run lax --image=library:1")

    cluster.deploy(replicas=1)
    (first,) = cluster.ready_pods()
    cluster.kubectl("scale --replicas=3 deployment/library")
    pods = cluster.ready_pods()

    assert len(pods) == 3 and first in pods
    copies = {name: ask(guest, f"{address}:8080", "copy") for name, address in pods.items()}
    for name, copy in copies.items():
        identity = {"Variable": name, "LocalHost": f"{name}/{pods[name]}"}
        limits = {"Processors": "1", "Memory": str(768 * MIB)}
        profile = {"AppArmor": "cri-containerd.apparmor.d (enforce)", "NoNewPrivs": "1"}
        assert_facts(copy, LOCKED_DOWN | identity | limits | profile)
    for drawn in ("Random", "Uuid"):
        assert len({copy[drawn] for copy in copies.values()}) == 3
    cluster.kubectl("scale --replicas=0 deployment/library")


def test_with_a_cache_one_pod_of_each_release_starts_normally(guest, docker, cluster):
    # For emulation: less to compile, and more time for the image.
    slow = "-XX:TieredStopAtLevel=1 -XX:CRaCWarmUpTimeout=600"
    base = ["FROM debian:12-slim", "COPY jdk /opt/jdk", "ENV PATH=/opt/jdk/bin:$PATH"]
    base.append(f'ENV JAVA_TOOL_OPTIONS="{slow}"')
    guest.run(f"printf '%s\\n' {shlex.join(base)} >/tmp/base")
    docker.run(f"build --file /tmp/base --tag thaw-jdk {engine_guest.CONTEXT}")
    for release in (1, 2):
        docker.run(f"build --tag shop:{release} {engine_guest.CONTEXT}/shop-{release}")
    cluster.load("shop:1 shop:2")
    spec = {
        "capacity": {"storage": "3Gi"},
        "accessModes": ["ReadWriteOnce"],
        "hostPath": {"path": "/srv/shop"},
    }
    volume = {
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": "shop"},
        "spec": spec,
    }
    guest.run(
        f"install -dg 10001 -m 2775 /srv/shop; echo {shlex.quote(json.dumps(volume))} >/tmp/volume"
    )
    cluster.kubectl("create secret generic shop --from-literal=GREETING=secret")
    cluster.kubectl(
        f"create --validate=false -f /tmp/volume -f {engine_guest.CONTEXT}/shop-1/deployment.yaml"
    )
    cluster.ready_pods("shop")

    for change in ("scale --replicas=3 deployment/shop", "set image deployment/shop shop=shop:2"):
        cluster.kubectl(change)
        addresses = cluster.ready_pods("shop").values()
        answers = [
            guest.run(f"curl --fail --silent http://{each}:8080/").split()[:2] for each in addresses
        ]
        logs = guest.run("tail /var/log/pods/*shop*/*/*.log")
        assert sorted(answers) == [["secret", "copy"], ["secret", "copy"], ["secret", "normal"]], (
            logs
        )

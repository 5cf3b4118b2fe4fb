# SPDX-License-Identifier: GPL-2.0-only

"""The two commands of examples/container/Containerfile, under runc in place of a builder."""

import json
import re
import shutil

from runc_container import Container, needs_runc
from runc_root import copy_as_layer

from thawlab import products
from thawlab.procfs import MIB

EXAMPLES = products.CHECKOUT / "examples"
CONTAINERFILE = (EXAMPLES / "container/Containerfile").read_text()
CURL = ["curl", "--fail", "--silent", "--show-error"]

pytestmark = needs_runc


def instruction(name):
    return re.findall(rf"^{name} (.*)$", CONTAINERFILE, re.MULTILINE)[-1]


def test_the_example_is_checkpointed_in_one_container_and_serves_in_another(lab):
    # The host's /usr stands in for the base image.
    root = lab.new_folder("root")
    for link in ("bin", "lib", "lib64"):
        (root / link).symlink_to(f"usr/{link}")
    (root / "app").mkdir()
    shutil.copy(products.service_jar(), root / "app/service.jar")
    for name in ("service/requests.txt", "container/checkpoint.sh"):
        shutil.copy(EXAMPLES / name, root / "app")
    lab.run(["chmod", "-R", "a+rX", root], privileged=True)
    uid = int(instruction("USER").split(":")[0])
    image = lab.new_folder("image")
    shutil.chown(image, uid, uid)
    shared = {"/usr": "/usr", "/opt/jdk": lab.jdk}
    common = {"uid": uid, "cwd": instruction("WORKDIR"), "shared": shared}

    command = json.loads(instruction("RUN"))
    with Container(lab, root, command, volumes={"/image": image}, **common) as build:
        build.process.expect_exit()

    copy_as_layer(image, root / "image")
    lab.run(["chown", "-R", str(uid), root / "image"], privileged=True)
    command = json.loads(instruction("ENTRYPOINT"))
    with Container(lab, root, command, cpus=1, memory=768 * MIB, **common) as pod:
        pod.process.wait_for_output("Tomcat started")
        for path, text in (("/actuator/health", '"UP"'), ("/books/1", '"title"')):
            curl = pod.execute(*CURL, f"http://127.0.0.1:8080{path}")
            curl.expect_exit()
            assert text in curl.output()
        pod.stop()
        pod.process.expect_exit(143)
        assert "RestoreException" not in pod.process.output()

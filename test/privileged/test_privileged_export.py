# SPDX-License-Identifier: GPL-2.0-only
"""What jcrac export writes, under runc in place of a builder."""

import json
import re

from runc_container import Container, needs_runc
from runc_root import copy_as_layer

from thawlab import products, web
from thawlab.procfs import MIB

pytestmark = needs_runc

# Runs in the container too, which has no other client.
CLIENT = """
void main(String[] args) throws Exception {
    IO.println(new String(URI.create(args[0]).toURL().openStream().readAllBytes()));
}
"""


def export(lab, image, *options):
    """Returns the root as a layer has it, the user and the entry point."""
    context = lab.new_path("context")
    lab.run([lab.tool("jcrac"), "export", image, context, *options])
    text = (context / "Containerfile").read_text()
    assert text == (context / "Dockerfile").read_text()
    lines = dict(re.findall(r"^(\w+) (.*)$", text, re.MULTILINE))
    assert (lines["FROM"], lines["COPY"]) == ("scratch", f"--chown={lines['USER']} root/ /")
    root = copy_as_layer(context / "root", lab.new_path("root"))
    lab.run(["chown", "-hR", lines["USER"], root], privileged=True)
    assert not (root / "usr/bin").exists()
    return root, int(lines["USER"].split(":")[0]), json.loads(lines["ENTRYPOINT"])


def test_a_fat_jar_serves_from_scratch_with_the_heap_of_its_pod(lab):
    image, port = lab.new_path("image"), web.free_port()
    url, jar = f"http://{web.HOST}:{port}/books/1", lab.copy_in(products.service_jar())
    command = ["java", f"-Dserver.port={port}", "-jar", jar]
    lab.run([lab.tool("jcrac"), "build", image, "--url", url, "--warm-seconds=1", "--", *command])
    client = lab.write("Client.java", CLIENT)
    root, uid, entry_point = export(lab, image, "--include", client)

    with Container(lab, root, entry_point, uid=uid, cpus=1, memory=600 * MIB) as pod:
        pod.process.wait_for_output("Tomcat started")
        answer = pod.execute(lab.tool("java"), client, url)
        answer.expect_exit()
        assert '"title"' in answer.output()
        flags = pod.execute(lab.tool("jcmd"), "1", "VM.flags")
        flags.expect_exit()
        assert 150 * MIB <= int(re.search(r"MaxHeapSize=(\d+)", flags.output())[1]) < 170 * MIB
        pod.stop()
        pod.process.expect_exit(143)
    small = [*entry_point, "-Xmx8m"]
    with Container(lab, root, small, uid=uid, memory=600 * MIB) as pod:
        pod.process.expect_exit(1)
        assert "is too small for" in pod.process.output()


def test_a_tool_runs_from_scratch_and_a_used_directory_is_refused(lab):
    image, work = lab.new_path("image"), lab.new_folder("work")
    source = lab.write("Warm.java", "class Warm { }")
    lab.run([lab.tool("jcrac"), "build", image, "--tool", "--", "javac", source])
    root, uid, entry_point = export(lab, image)
    (work / "Used.java").write_text("class Used { }")
    place = {"uid": uid, "cwd": "/mnt", "volumes": {"/mnt": work}}
    with Container(lab, root, [*entry_point, "Used.java"], **place) as pod:
        pod.process.expect_exit()
    assert (work / "Used.class").exists()

    again = lab.start([lab.tool("jcrac"), "export", image, work])
    again.expect_exit(1)
    assert "is not empty" in again.output()
    assert sorted(path.name for path in work.iterdir()) == ["Used.class", "Used.java"]

# SPDX-License-Identifier: GPL-2.0-only
"""What jcrac export writes, under runc in place of a builder."""

import json
import os
import re
import shutil

import pytest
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
    """Returns the root as the layers give it, the user and the entry point."""
    context, root = lab.new_path("context"), lab.new_path("root")
    lab.run([lab.tool("jcrac"), "export", image, context, *options])
    text = (context / "Containerfile").read_text()
    assert text == (context / "Dockerfile").read_text() and text.startswith("FROM scratch\n")
    for owner, layer in re.findall(r"^COPY (?:--chown=(\S+) )?(\S+) /$", text, re.MULTILINE):
        staged = copy_as_layer(context / layer, lab.new_path("layer"))
        lab.run(["chown", "-hR", owner or "0:0", staged], privileged=True)
        lab.run(["cp", "-aT", staged, root], privileged=True)
    assert not (root / "usr/bin").exists()
    lines = dict(re.findall(r"^(\w+) (.*)$", text, re.MULTILINE))
    return root, int(lines["USER"].split(":")[0]), json.loads(lines["ENTRYPOINT"])


def load(lab, archive):
    """Returns the root, the settings and the digests of the layers, as skopeo reads them."""
    folder, root = lab.new_path("loaded"), lab.new_folder("root")
    lab.run(["skopeo", "--insecure-policy", "copy", f"oci-archive:{archive}", f"dir:{folder}"])
    assert "Layers" in lab.run(["skopeo", "inspect", f"docker-archive:{archive}"])
    manifest = json.loads((folder / "manifest.json").read_text())
    digests = [layer["digest"].removeprefix("sha256:") for layer in manifest["layers"]]
    for digest in digests:
        lab.run(["tar", "--numeric-owner", "-xpf", folder / digest, "-C", root], privileged=True)
    config = folder / manifest["config"]["digest"].removeprefix("sha256:")
    return root, json.loads(config.read_text())["config"], digests


@pytest.mark.slow
def test_a_fat_jar_serves_from_scratch_with_the_heap_of_its_pod(lab):
    image, port = lab.new_path("image"), web.free_port()
    url, jar = f"http://{web.HOST}:{port}/books/1", lab.copy_in(products.service_jar())
    command = ["java", f"-Dserver.port={port}", "-jar", jar]
    lab.run([lab.tool("jcrac"), "build", image, "--url", url, "--warm-seconds=1", "--", *command])
    client = lab.write("Client.java", CLIENT)
    root, uid, entry_point = export(lab, image, "--include", client)
    sizes = lab.run(["du", "-sb", f"{root}{image}", root], privileged=True)
    # du counts no file twice, so the second line is what lies beside the image.
    assert int(sizes.splitlines()[1].split()[0]) <= 290 * MIB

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
    with Container(lab, root, [*entry_point, "-XX:+UseParallelGC"], uid=uid) as pod:
        pod.process.wait_for_output("Tomcat started")
        assert "starting normally" in pod.process.output()


def test_a_tool_runs_from_scratch_and_a_used_directory_is_refused(lab):
    image, work = lab.new_path("image"), lab.new_folder("work")
    source = lab.write("Warm.java", "class Warm { }")
    lab.run([lab.tool("jcrac"), "build", image, "--tool", "--", "javac", source.name])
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


SKETCH = """
void main(String[] args) throws Exception {
    var data = new RandomAccessFile(args[1], "rw");
    var address = new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0]));
    com.sun.net.httpserver.HttpServer.create(address, 0, "/", exchange -> {
        try (exchange) {
            String text = "RELEASE";
            if (exchange.getRequestURI().getPath().equals("/draw")) {
                var picture = new java.awt.image.BufferedImage(60, 20, 1);
                picture.createGraphics().drawString("text", 2, 15);
                data.write('+');
                int[] pixels = picture.getRGB(0, 0, 60, 20, null, 0, 60);
                text += " " + Arrays.stream(pixels).distinct().count()
                    + " " + InetAddress.getByName("database").getHostAddress()
                    + " " + jdk.crac.management.CRaCMXBean.getCRaCMXBean().isRestored();
            }
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(text.getBytes());
        }
    }).start();
    IO.println("LISTENING");
}
"""


@pytest.mark.skipif(not shutil.which("skopeo"), reason="needs skopeo")
def test_an_archive_runs_as_any_user_and_a_release_ships_only_its_own(lab):
    jcrac, image, port = lab.tool("jcrac"), lab.folder / "image", web.free_port()
    app, data = lab.new_folder("app"), lab.new_tree("data", {"file": ""})
    library = shutil.copy(products.artifact("info.picocli:picocli:4.7.7"), lab.new_folder("lib"))
    client, url = lab.write("Client.java", CLIENT), f"http://{web.HOST}:{port}/"

    def release(name):
        source = lab.new_tree("source", {"Sketch.java": SKETCH.replace("RELEASE", name)})
        classes = lab.compile(source / "Sketch.java")
        lab.run([lab.tool("jar"), "cf", app / "app.jar", "-C", classes, "."])
        os.utime(library)
        command = ["java", "-cp", f"{app}/app.jar:{library}", "Sketch", str(port), data / "file"]
        lab.run([jcrac, "build", image, "--url", url, "--warm-seconds=0", "--", *command])
        lab.run([jcrac, "export", image, f"{name}.tar", "--format=oci", "--include", client])
        return load(lab, lab.folder / f"{name}.tar")

    (_, _, before), (root, settings, after) = release("one"), release("two")
    assert [old == new for old, new in zip(before, after, strict=True)] == [
        True,
        True,
        False,
        False,
    ]
    assert (list(settings["Volumes"]), list(settings["ExposedPorts"])) == (
        [str(data)],
        [f"{port}/tcp"],
    )
    assert len(list(root.rglob("*.jsa"))) == 1
    runtime = root / lab.jdk.resolve().relative_to("/")
    assert {part.name for part in runtime.iterdir()} == {"bin", "conf", "legal", "lib", "release"}
    assert "exists" in export_fails(lab, image, "two.tar", "--format=oci")

    (root / "etc/hosts").write_text("127.0.0.1 localhost\n192.0.2.7 database\n")
    volume = lab.new_path("volume")
    lab.run(["cp", "-a", f"{root}{data}", volume], privileged=True)
    for is_restored in ("true", "false"):
        with Container(
            lab, root, settings["Entrypoint"], uid=123456, volumes={str(data): volume}
        ) as pod:
            pod.process.wait_for(
                "listening", lambda: pod.execute(lab.tool("java"), client, url).wait() == 0
            )
            answer = pod.execute(lab.tool("java"), client, f"{url}draw")
            answer.expect_exit()
            assert answer.output() == f"two 2 192.0.2.7 {is_restored}\n", pod.process.output()
        assert (volume / "file").read_text() == "+"


def export_fails(lab, *arguments):
    process = lab.start([lab.tool("jcrac"), "export", *arguments])
    process.expect_exit(1)
    return process.output()

# SPDX-License-Identifier: GPL-2.0-only
"""Large programs that keep their work in temporary files."""

import re
import signal
import zipfile

import pytest

from thawlab import products, web

pytestmark = pytest.mark.slow


@pytest.fixture
def shipped():
    return products.maven_target("test/defaults/heavy")


def build(lab, url, command):
    image = lab.new_path("image")
    lab.run([lab.tool("jcrac"), "build", image, "--url", url, "--warm-seconds=0", "--", *command])
    return image


def restore(lab, image, path, first_port, *other_ports):
    """Returns a copy that answers, and its port."""
    port = web.free_port()
    moves = [f"{first_port}={port}", *(f"{other}={web.free_port()}" for other in other_ports)]
    options = [f"-XX:CRaCRestoreFrom={image}", f"-XX:CRaCListen={','.join(moves)}"]
    copy = lab.start([lab.tool("java"), *options])
    web.first_response(copy, port, path)
    return copy, port


def test_no_copy_of_spark_returns_the_result_of_another(lab, shipped):
    first_port = web.free_port()
    options = [f"-Djava.io.tmpdir={lab.temporary}", "-Xmx600m", f"-Dport={first_port}"]
    options += ["--add-opens=java.base/sun.nio.ch=ALL-UNNAMED"]
    options += ["-cp", f"{shipped}/starters.jar:{shipped}/dependency/*"]
    command = ["env", f"SPARK_LOCAL_IP={web.HOST}", "java", *options, "thaw.test.heavy.Sums"]
    image = build(lab, f"http://{web.HOST}:{first_port}/1", command)

    # Native code has bound these, so the JDK cannot know that any port will do.
    ports = re.findall(r"^listener tcp 0 (\d+)", (image / "crac-manifest").read_text(), re.M)
    others = set(map(int, ports)) - {first_port}
    copies = {number: restore(lab, image, "/1", first_port, *others) for number in (10, 20)}
    for _ in range(2):
        for number, (_, port) in copies.items():
            assert web.request(port, f"/{number}").body == str(4 * number)
    for copy, _ in copies.values():
        copy.terminate(signal.SIGKILL)
    _, port = restore(lab, image, "/1", first_port)
    assert [web.request(port, path).body for path in ("/30", "/1")] == ["120", "4"]


def test_wildfly_serves_the_pages_that_were_not_warmed(lab, shipped):
    home, ports = lab.new_folder("wildfly"), [web.free_port() for _ in range(3)]
    lab.run(["tar", "--strip-components=1", "-xf", shipped / "wildfly.tar.gz", "-C", home])
    with zipfile.ZipFile(home / "standalone/deployments/shop.war", "w") as archive:
        for number in range(4):
            archive.writestr(f"{number}.txt", f"page {number}")
    names = ("http.port", "https.port", "management.http.port")
    settings = [f"-Djboss.{name}={port}" for name, port in zip(names, ports, strict=True)]
    command = [home / "bin/standalone.sh", *settings]
    image = build(lab, f"http://{web.HOST}:{ports[0]}/shop/0.txt", command)

    def assert_serves(port, number):
        assert web.request(port, f"/shop/{number}.txt") == web.Response(200, f"page {number}")

    (first, first_port), (second, second_port) = (
        restore(lab, image, "/shop/0.txt", *ports) for _ in range(2)
    )
    assert_serves(first_port, 1)
    first.terminate()
    assert_serves(second_port, 2)
    second.terminate()
    assert_serves(restore(lab, image, "/shop/0.txt", *ports)[1], 3)

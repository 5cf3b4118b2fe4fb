# SPDX-License-Identifier: GPL-2.0-only
"""jcrac build, on a small server: what it leaves when it works, fails or is interrupted."""

import re
import signal
import socket

import pytest

from thawlab import products, web
from thawlab.crac import CHECKPOINTED


def test_one_command_gives_a_trained_packed_image(lab, site):
    text = "$(reboot) 'é' *"
    output = site.build(site.server(text=text), "--pack", "--warm", "echo once >> warmed")
    assert f"listening on {web.HOST}:{site.port} (" in output
    assert re.search(r"\nBuilt .*: [\d.]+ MiB. Cold start: \d+ ms. Restore: \d+ ms.\n$", output)
    assert (lab.folder / "warmed").read_text().count("once") > 1
    facts = site.inspect()
    assert facts["compression"] == "lz4"
    assert facts["workingSet"] > 0
    assert [listener["port"] for listener in facts["listeners"]] == [site.port]
    for _ in range(2):
        assert site.answer()[::2] == [text, "null"]


def test_a_copy_of_a_built_image_can_replace_it(lab, site):
    site.build(site.server())
    before = site.inspect()["generation"]
    target = f"-XX:CRaCCheckpointTo={site.image}".replace("%", "%%")
    copy = lab.start([lab.tool("java"), f"-XX:CRaCRestoreFrom={site.image}", target])
    web.first_response(copy, site.port, "/hello")
    lab.jcmd(copy, "JDK.checkpoint").expect_exit()
    copy.expect_exit(CHECKPOINTED)
    assert site.inspect()["generation"] != before
    assert site.answer()[0] == "hello"


def test_the_warm_up_ends_when_compilation_settles(site):
    assert "compilation has settled" in site.build(site.server("-Xint"), "--warm-seconds=200")


def test_a_script_may_run_other_jvms_and_leave_a_daemon(site):
    other = f"java -cp {site.classes} Greeter {web.free_port()} other"
    script = f'java -version; {other} & setsid "$JAVA_HOME/bin/$@" > /dev/null 2>&1 &'
    site.build(["sh", "-c", script.replace('/$@"', '/java" "$@"'), "sh", *site.server()[1:]])
    assert site.answer()[0] == "hello"


def test_a_server_with_data_is_proved_without_running(lab, site):
    output = site.build(site.server("-Ddata=data"))
    assert f"Not training: a copy could change {lab.folder}/data" in output
    assert "until its threads would run" in output
    assert site.answer()[0] == "hello"


PLAIN_SERVER = """
import java.io.*;
import java.net.*;

public class Plain {
    public static void main(String[] args) throws Exception {
        int port = Integer.parseInt(args[0]);
        var listener = new ServerSocket(port, 9, InetAddress.getLoopbackAddress());
        while (true) {
            try (var client = listener.accept()) {
                var in = new BufferedReader(new InputStreamReader(client.getInputStream()));
                int status = in.readLine().split(" ")[1].equals("/?a[]={1}") ? 200 : 404;
                while (!in.readLine().isEmpty()) { }
                String answer = "HTTP/1.0 " + status + " X\\r\\n\\r\\n";
                client.getOutputStream().write(answer.getBytes());
            }
        }
    }
}
"""


def test_each_connection_has_a_request_with_the_url_as_typed(lab):
    (source := lab.new_folder("source") / "Plain.java").write_text(PLAIN_SERVER)
    # Below the ports that the kernel gives to clients.
    port = 20000 + web.free_port() % 10000
    server = [lab.tool("java"), "-cp", lab.compile(source), "Plain", str(port)]
    options = ["image", "--warm-seconds=1", "--url", f"http://0.0.0.0:{port}/?a[]={{1}}"]
    assert "Built" in lab.run([lab.tool("jcrac"), "build", *options, "--", *server])


FAILURES = {
    "ends": (["java", "Missing"], [], ["Could not find or load main class", "status 1 before"]),
    "missing": (["no such program"], [], ["cannot run no such program"]),
    "silent": (["sleep", "600"], ["--timeout=1"], ["after 1 seconds", "Connection refused"]),
    "port": ([], ["--url=localhost:1", "--timeout=5"], ["the application listens on port "]),
    "warm": ([], ["--warm", "echo sorry; exit 7"], ["sorry", "ended with status 7"]),
    "refused": (["-Dchild=true"], [], ["in another process", "took no checkpoint"]),
}


@pytest.mark.parametrize("kind", FAILURES)
def test_a_failure_is_named_and_leaves_nothing(site, kind):
    command, options, texts = FAILURES[kind]
    is_server = not command or command[0].startswith("-")
    command = site.server(*command) if is_server else command
    output = site.build(command, *options, status=3 if kind == "ends" else 1)
    for text in texts:
        assert text in output
    assert not site.image.exists()


def test_a_failed_proof_leaves_the_earlier_image(site):
    site.build(site.server(text="earlier"))
    # The checkpoint succeeds, and the training fails.
    fails_later = "! ls */.crac-build-*/crac-manifest"
    assert "training ended" in site.build(site.server(), "--warm", fails_later, status=1)
    assert site.answer()[0] == "earlier"


def test_another_jdk_and_a_port_in_use_are_named(site):
    other = [products.boot_jdk() / "bin/java", *site.server()[1:]]
    assert "the command runs another JDK" in site.build(other, status=1)
    with socket.create_server((web.HOST, site.port)):
        assert "something listens at" in site.build(site.server(), status=1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interruption_leaves_nothing(lab, site, number):
    daemon = ["sh", "-c", 'setsid "$@" &', "sh", *site.server()]
    build = site.start_build(daemon, "--warm", "sleep 600")
    build.wait_for_output("Warming up")
    build.terminate(number)
    assert build.wait() == 128 + number
    if number == signal.SIGKILL:
        waiter = lab.start(["sh", "-c", "cd /; exec sleep 600"])
        waiter.wait_for("the end of the build", lambda: not site.running())
    assert site.running() == []
    assert not site.image.exists()


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("--url http://localhost:1 java -jar app.jar", "put -- before the command"),
        ("--url http://localhost:1", "needs a command after --"),
        ("-- java", "needs --url or --requests for a server"),
        ("--url ftp://localhost -- java", "give tcp://HOST:PORT"),
        ("--url http://localhost:99999 -- java", "a port from 1 to 65535"),
        ("--url localhost:1 --warm curl x -- java", "needs quotes"),
        ("--url localhost:1 --timeout 1m -- java", "--timeout is a number"),
        ("--tool --url localhost:1 -- java", "none of --url, --requests and --warm"),
    ],
)
def test_a_wrong_command_line(site, arguments, text):
    build = site.jcrac("build", site.image, *arguments.split())
    build.expect_exit(2)
    assert text in build.output()

# SPDX-License-Identifier: GPL-2.0-only
"""Databases, under the rules that their refusals offer. No committed write is lost."""

import shlex
import socket
from pathlib import Path

from thawlab import procfs, web


def await_port(jvm, port):
    def accepts():
        with socket.socket() as probe:
            return probe.connect_ex((web.HOST, port)) == 0

    jvm.wait_for(f"listening on {port}", accepts)
    return jvm


def has_open_connection(port):
    established, close_wait = "01", "08"
    tables = "".join(table.read_text() for table in Path("/proc/net").glob("tcp*"))
    rows = (line.split() for line in tables.splitlines())
    return any(r[1].endswith(f":{port:04X}") and r[3] in (established, close_wait) for r in rows)


def test_zookeeper(lab, program):
    port, data = web.free_port(), lab.new_folder("data")
    settings = f"dataDir={data}\nclientPort={port}\nclientPortAddress={web.HOST}\n"
    settings += "admin.enableServer=false\n"
    main = ["org.apache.zookeeper.server.ZooKeeperServerMain", lab.write("zoo.cfg", settings)]

    def ask(jvm, *command):
        client = ["org.apache.zookeeper.ZooKeeperMain", "-server", f"{web.HOST}:{port}"]
        # ZooKeeper listens before it runs, and never closes a connection that comes so early.
        jvm.wait_for("running", lambda: "RequestThrottle" in procfs.thread_names(jvm.pid))
        answer = program.run(*client, "-waitforconnection", *command)
        # The closed channel keeps its descriptor, because nothing wakes its selector.
        jvm.wait_for("closing its connection", lambda: not has_open_connection(port))
        return answer

    first_run = program.start(*main)
    ask(first_run, "create", "/one")
    assert "action: unchanged" in program.paste_rules(first_run)
    first_run.terminate()

    # This run has a log file of another name.
    original = program.start(*main)
    ask(original, "create", "/two")
    program.checkpoint(original)
    assert "could change" in program.jcrac("train", "--", "true", status=1)

    copy = program.restore()
    ask(copy, "create", "/three")
    assert "/version-2/log." in program.refused_restore()
    copy.terminate()
    assert "has changed since the checkpoint" in program.refused_restore()

    normal = program.restore_or_start(*main)
    assert "[one, three, two, zookeeper]" in ask(normal, "ls", "/")
    assert "starting normally" in normal.output()


def test_h2(lab, program):
    port, data = web.free_port(), lab.new_folder("data")
    main = [f"-Dh2.bindAddress={web.HOST}", "org.h2.tools.Server", "-tcp", "-tcpPort", str(port)]
    main += ["-baseDir", data, "-ifNotExists"]
    url = f"jdbc:h2:tcp://{web.HOST}:{port}/shop;DB_CLOSE_DELAY=-1"

    def ask(jvm, sql):
        await_port(jvm, port)
        client = ["org.h2.tools.Shell", "-url", url, "-user", "sa", "-password", "sa"]
        answer = program.run(*client, "-sql", f"{sql}; checkpoint sync")
        web.wait_until_idle(jvm, port)
        return answer

    original = program.start(*main)
    ask(original, "create table t(n int); insert into t values(1)")
    assert "action: unchanged" in program.paste_rules(original)
    program.checkpoint(original)

    copy = program.restore()
    ask(copy, "insert into t values(20)")
    assert "shop.mv.db is locked by another process" in program.refused_restore()
    copy.terminate()
    assert "shop.mv.db has changed" in program.refused_restore()

    normal = program.restore_or_start(*main)
    assert "\n21\n" in ask(normal, "select sum(n) from t")


def build(lab, program, port, warm, *main):
    options = ["--url", f"tcp://{web.HOST}:{port}", "--warm", shlex.join(map(str, warm))]
    command = program.command(*main)
    assert "Not training" in program.jcrac("build", *options, "--warm-seconds=1", "--", *command)


def test_zookeeper_through_jcrac_build(lab, program):
    port, data = web.free_port(), lab.new_folder("data")
    settings = f"dataDir={data}\nclientPort={port}\nclientPortAddress={web.HOST}\n"
    settings += "admin.enableServer=false\n"
    main = ["org.apache.zookeeper.server.ZooKeeperServerMain", lab.write("zoo.cfg", settings)]
    client = ["org.apache.zookeeper.ZooKeeperMain", "-server", f"{web.HOST}:{port}"]
    client += ["-timeout", "5000", "-waitforconnection"]
    build(lab, program, port, program.command(*client, "create", "-s", "/warm"), *main)

    # A restore, and then the normal starts that the changed files call for.
    for number in range(3):
        server = await_port(program.restore_or_start(*main), port)
        assert ("starting normally" in server.output()) == (number > 0)
        program.run(*client, "create", f"/kept{number}")
        listed = program.run(*client, "ls", "/")
        assert all(name in listed for name in ("warm", *(f"kept{n}" for n in range(number + 1))))
        server.kill()


def test_h2_through_jcrac_build(lab, program):
    port, data = web.free_port(), lab.new_folder("data")
    main = [f"-Dh2.bindAddress={web.HOST}", "org.h2.tools.Server", "-tcp", "-tcpPort", str(port)]
    main += ["-baseDir", data, "-ifNotExists"]
    url = f"jdbc:h2:tcp://{web.HOST}:{port}/shop;DB_CLOSE_DELAY=-1"
    client = ["org.h2.tools.Shell", "-url", url, "-user", "sa", "-password", "sa", "-sql"]
    build(
        lab, program, port, program.command(*client, "create table if not exists t(n int)"), *main
    )

    for number in range(3):
        server = await_port(program.restore_or_start(*main), port)
        assert ("starting normally" in server.output()) == (number > 0)
        sql = "insert into t values(1); checkpoint sync; select count(*) from t"
        assert f"\n{number + 1}\n" in program.run(*client, sql)
        server.kill()


def test_sqlite(lab, program):
    database = lab.new_folder("data") / "runs.db"
    original = program.start("thaw.test.programs.Queries", f"jdbc:sqlite:{database}", "100000")
    original.wait_for_output("COUNTED")
    assert "action: unchanged" in program.paste_rules(original)
    program.checkpoint(original)

    program.restore(f"-Duntil={database}").expect_exit()
    assert "runs.db has changed" in program.refused_restore()

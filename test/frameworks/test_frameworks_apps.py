# SPDX-License-Identifier: GPL-2.0-only
"""The applications in apps/, each with the settings that doc/frameworks.md gives."""

from framework_app import App, built
from framework_servers import KeepAliveServer

from thawlab.lab import Lab
from thawlab.postgres import Postgres

NETTY_RULES = """\
type: filedescriptor
regex: eventpoll|eventfd|timerfd
action: ignore
warn: false
"""


def check_copies_count_on(app: App) -> None:
    assert app.hello() == "hello 1"
    for _ in app.two_copies(app.checkpoint()):
        assert app.hello() == "hello 2"
        assert app.hello() == "hello 3"


def test_micronaut(lab: Lab) -> None:
    check_copies_count_on(App(lab, lab.copy_in(built("micronaut") / "app.jar")))


def test_quarkus(lab: Lab) -> None:
    jar = lab.copy_in(built("quarkus") / "quarkus-app") / "quarkus-run.jar"
    check_copies_count_on(App(lab, jar, "-Dquarkus.package.jar.crac.enabled=true"))


def test_netty_with_rules(lab: Lab) -> None:
    rules = lab.write("rules.txt", NETTY_RULES)
    jar = lab.copy_in(built("netty") / "app.jar")
    app = App(lab, jar, f"-Djdk.crac.resource-policies={rules}")
    with open(f"/proc/{app.jvm.pid}/maps") as maps:
        assert any("netty_transport_native_epoll" in m and "(deleted)" in m for m in maps)
    check_copies_count_on(app)


def test_netty_without_rules_is_refused(lab: Lab) -> None:
    app = App(lab, lab.copy_in(built("netty") / "app.jar"))
    reason = app.refusal()
    for word in ("eventpoll", "eventfd", "timerfd", "type: filedescriptor"):
        assert word in reason
    assert app.hello() == "hello 1"


def test_spring_with_postgres_a_log_file_and_http_clients(
    lab: Lab, postgres: Postgres, upstream: KeepAliveServer
) -> None:
    log = lab.folder / "app.log"
    jar = lab.copy_in(built("spring-postgres") / "app.jar")
    app = App(lab, jar, f"-Dspring.datasource.url={postgres.url}", f"-Dlogging.file.name={log}")

    def check_requests(count: int) -> None:
        assert app.hello() == f"hello {count}"
        assert app.get(f"/fetch?url={upstream.url}").body.split() == [upstream.BODY] * 2

    check_requests(1)
    assert len(upstream.connections) == 2
    for count, _ in enumerate(app.two_copies(app.checkpoint()), start=2):
        check_requests(count)

    logged = [line.split(" : ")[-1] for line in log.read_text().splitlines() if "hello" in line]
    assert logged == ["hello 1", "hello 2", "hello 3"]

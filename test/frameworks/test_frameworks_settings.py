# SPDX-License-Identifier: GPL-2.0-only
"""A framework's copy has the settings of a normal start, or is refused by name."""

from contextlib import closing

import pytest
from framework_app import built

from thawlab import products, web
from thawlab.crac import Crac
from thawlab.postgres import Postgres
from thawlab.surroundings import SURROUNDINGS, TERMINAL
from thawlab.unchanged import without_crac

# A file that the start reads, and one that it only looks for, with what a user would put into that.
FILES = {
    "spring-postgres": ("application.properties", "config/application.yml", "shop:\n  e: live\n"),
    "micronaut": ("shop.properties", "config/application.properties", "shop.e=live\n"),
    "quarkus": ("config/application.properties", ".env", "SHOP_E=live\n"),
}
# What a developer's shell may have. Micronaut cannot be told to have no use for them.
TOOLS = ["PIP_CERT=/etc/ssl/ca.pem", "NODE_EXTRA_CA_CERTS=/etc/ssl/ca.pem", "CI=true"]
FRAMEWORKS = [(name, callbacks) for name in FILES for callbacks in (False, True)]


class Shop:
    def __init__(self, lab, name, callbacks, *options):
        self.lab, self.port = lab, web.free_port()
        self.folder, self.image = lab.new_folder("shop"), lab.new_path("image")
        (self.folder / "config").mkdir()
        options = [f"-Djava.io.tmpdir={lab.temporary}", f"-Dport={self.port}", *options]
        if name == "quarkus":
            jar = built(name) / "quarkus-app/quarkus-run.jar"
            options += [f"-Dquarkus.package.jar.crac.enabled={str(callbacks).lower()}"]
        else:
            jar = built(name) / "app.jar" if callbacks else without_crac(lab, name)
        if name == "micronaut":
            options += [f"-Dmicronaut.config.files={self.folder / FILES[name][0]}"]
        self.main = ["-Xmx256m", "-XX:TieredStopAtLevel=1", *options, "-jar", jar]

    def java(self, words, *arguments):
        variables = [word for word in words if not word.startswith("-")]
        options = [word for word in words if word.startswith("-")]
        env = ["env", "-C", self.folder, *variables]
        return self.lab.start([*env, self.lab.tool("java"), *options, *arguments])

    def save(self, *words):
        flags = [f"-XX:CRaCCheckpointTo={self.image}", "-XX:CRaCResources=auto"]
        jvm = self.java([*words, *flags], *self.main)
        jvm.wait_for_output("READY")
        web.first_response(jvm, self.port, "/hello")
        answer = web.request(self.port, "/settings").body
        web.wait_until_idle(jvm, self.port)
        Crac(self.lab).checkpoint(jvm, self.image)
        return answer

    def restore(self, words, *arguments):
        return self.java([*words, f"-XX:CRaCRestoreFrom={self.image}"], *arguments)

    def ask(self, jvm, path="/settings", port=None):
        answer = web.first_response(jvm, port or self.port, path)
        jvm.kill()
        return answer


def changes(shop, name):
    """Yields what a refusal must name, and the words of the command, while that change holds."""
    read, looked_for, content = FILES[name]
    yield "the variable SHOP_A has another value", ["SHOP_A=live"]
    yield "the variable SHOP_B is new", ["SHOP_A=test", "SHOP_B=live"]
    yield "the property shop.c is new", ["SHOP_A=test", "-Dshop.c=live"]
    if name == "spring-postgres":
        yield "LOGGING_LEVEL_SHOP is new", ["SHOP_A=test", "LOGGING_LEVEL_SHOP=debug"]
    (shop.folder / read).write_text("shop.d=live\n")
    yield f"{read} has changed", ["SHOP_A=test"]
    (shop.folder / read).write_text("shop.d=test\n")
    (shop.folder / looked_for).write_text(content)
    yield f"{looked_for} is new", ["SHOP_A=test"]
    (shop.folder / looked_for).unlink()


def saved_shop(request, lab, name, callbacks):
    options = []
    if name == "spring-postgres":
        options = [f"-Dspring.datasource.url={request.getfixturevalue('postgres').url}"]
    shop = Shop(lab, name, callbacks, *options)
    (shop.folder / FILES[name][0]).write_text("shop.d=test\n")
    assert (
        shop.save("SHOP_A=test", *TERMINAL, *([] if name == "micronaut" else TOOLS))
        == "test - - test -"
    )
    return shop


@pytest.mark.parametrize(
    ("name", "callbacks"),
    [pytest.param(*each, marks=[pytest.mark.slow] if each[1] else []) for each in FRAMEWORKS],
)
def test_each_change_is_refused_by_name_and_nothing_else(request, lab, name, callbacks):
    shop = saved_shop(request, lab, name, callbacks)
    for sentence, words in changes(shop, name):
        copy = shop.restore(words)
        copy.expect_exit(1)
        assert sentence in copy.output()
        assert "live" not in copy.output().split("cannot restore")[1].replace("can live with", "")

    ports = {place: web.free_port() for place in SURROUNDINGS}
    copies = {
        place: shop.restore(["SHOP_A=test", *words, f"-XX:CRaCListen={shop.port}={ports[place]}"])
        for place, words in SURROUNDINGS.items()
    }
    for place, copy in copies.items():
        assert shop.ask(copy, port=ports[place]) == "test - - test -"
    assert shop.ask(shop.restore(["SHOP_A=test"], *shop.main)) == "test - - test -"
    if name == "spring-postgres":
        check_setting_that_is_first_read_in_a_copy(shop)


def check_setting_that_is_first_read_in_a_copy(shop):
    assert shop.ask(shop.restore(["SHOP_A=test", "POD_NAME=shop-0"]), "/later") == "-"
    copy = shop.restore(["SHOP_A=test", "PAYMENT_APIKEY=live"])
    web.first_response(copy, shop.port, "/settings")
    with pytest.raises(ConnectionError):
        web.request(shop.port, "/later")
    copy.expect_exit(1)
    assert "The variable PAYMENT_APIKEY is not as it was" in copy.output()


@pytest.mark.slow
@pytest.mark.parametrize(("name", "callbacks"), FRAMEWORKS)
def test_a_command_that_falls_back_answers_as_a_normal_start(request, lab, name, callbacks):
    shop = saved_shop(request, lab, name, callbacks)
    for _, words in changes(shop, name):
        normal = shop.ask(shop.java(words, *shop.main))
        assert normal != "test - - test -"
        start = shop.restore([*words, "-XX:+CRaCIgnoreRestoreIfUnavailable"], *shop.main)
        start.wait_for_output("READY")
        assert shop.ask(start) == normal


@pytest.mark.slow
def test_the_recipe_that_takes_the_database_at_the_restore(lab):
    source = products.CHECKOUT / "test/frameworks/apps/spring-postgres/src/main/java/thaw/spring"
    recipe = (source / "Database.java").read_text()
    assert (
        recipe[recipe.index("@Component") :] in (products.CHECKOUT / "doc/settings.md").read_text()
    )

    with closing(Postgres(lab, "test-pw")) as test, closing(Postgres(lab, "live-pw")) as live:

        def database(server, password):
            names = {"URL": server.url, "USER": "test", "PASSWORD": password}
            return [f"DATABASE_{name}={value}" for name, value in names.items()]

        shop = Shop(lab, "spring-postgres", True)
        assert shop.ask(shop.java(database(live, "live-pw"), *shop.main), "/hello") == "hello 1"
        shop.save(*database(test, "test-pw"))
        other = web.free_port()
        first = shop.restore(database(live, "live-pw"))
        second = shop.restore([*database(live, "live-pw"), f"-XX:CRaCListen={shop.port}={other}"])
        assert web.first_response(first, shop.port, "/hello") == "hello 2"
        assert shop.ask(second, "/hello", other) == "hello 3"
        assert shop.ask(first, "/hello") == "hello 4"
        assert shop.ask(shop.restore(database(live, "live-pw")), "/hello") == "hello 5"
        assert shop.ask(shop.restore(database(test, "test-pw")), "/hello") == "hello 2"

# SPDX-License-Identifier: GPL-2.0-only
"""Files that the start read, looked for, listed or wrote."""

import os

import pytest
from starter_site import flag_in

CONFIG_MAP = """
mkdir -p map/..{version}
printf {content} > map/..{version}/settings
ln -sfn ..{version} map/..data
ln -sf ..data/settings map/settings
"""


@pytest.mark.parametrize("way", ["read", "stream", "real"])
def test_a_changed_a_new_and_a_missing_file(site, way):
    site.sh("printf test > settings; touch -d 2020-01-01 settings")
    site.save(f"{way}:settings", f"{way}:{site.folder}/more")
    site.check_same()
    site.sh("printf live > settings; touch -d 2020-01-01 settings")
    site.check_differs(f"the file {site.folder}/settings has changed (read by Starter)")
    site.sh("rm settings")
    site.check_differs("settings is missing")
    site.sh("printf test > settings")
    site.check_same()
    site.sh("touch more")
    site.check_differs("more is new")


def test_files_that_were_only_looked_for(site):
    site.sh("touch a b")
    site.save("exists:a", "is-file:b", "exists:c", "is-file:d")
    site.sh("echo other > a")
    site.check_same()
    site.sh("mv a c; mv b d")
    assert flag_in(site.check_differs("a is missing")).count(str(site.folder)) == 4


@pytest.mark.parametrize("way", ["list", "old-list"])
def test_a_listed_directory(site, way):
    site.sh("mkdir plugins; touch plugins/a")
    site.save(f"{way}:plugins")
    site.sh("touch plugins/b")
    site.check_differs(f"the directory {site.folder}/plugins has other entries")
    site.sh("rm plugins/b")
    site.check_same()


@pytest.mark.parametrize("way", ["read", "real", "canonical"])
def test_the_same_bytes_behind_the_links_of_a_config_map(site, way):
    site.sh(CONFIG_MAP.format(version=1, content="test"))
    site.save(f"{way}:map/settings", "list:map")
    site.sh(CONFIG_MAP.format(version=2, content="test") + "rm -r map/..1")
    site.check_same()
    site.sh(CONFIG_MAP.format(version=3, content="live"))
    site.check_differs("map/settings has changed")


def test_a_file_that_changes_between_its_reading_and_the_checkpoint(site):
    site.sh("printf test > settings")
    site.save("read:settings", "shell:sleep 0.05; printf live > settings; touch more", "one")
    assert "settings had changed between its reading and the checkpoint" in site.refusal()


def test_a_file_that_is_removed_between_its_reading_and_the_checkpoint(site):
    site.sh("printf test > settings")
    site.save("read:settings", "shell:rm settings")
    assert "settings had changed between its reading and the checkpoint" in site.refusal()


def test_an_image_in_a_directory_that_was_listed(site):
    site.image = site.folder / "image"
    site.save("list:.")
    site.copy()


def test_a_class_file_that_was_read_and_not_loaded(site):
    site.sh("printf test > Scanned.class")
    site.save("read:Scanned.class")
    site.sh("printf live > Scanned.class")
    site.check_differs("Scanned.class has changed")


def test_a_log_that_each_start_rotates(site):
    site.save("log:app.log")
    site.sh("touch app.log.1 app.log.2 app.log.3")
    site.copy()


def test_a_callback_cannot_read_another_directory_again(site):
    other = site.lab.new_folder("other")
    site.sh(f"printf test > settings; printf live > {other}/settings")
    site.save("again:read:settings")
    assert f"{other}/settings has changed" in site.refusal(folder=other)
    assert site.copy("-XX:CRaCWorkingDirectory=command", folder=other) == "[live]"


def test_a_store_that_has_no_file_open(site):
    site.save("each:count:counter")
    assert site.copy() == "[2]"
    assert f"the data file {site.folder}/counter has changed (written by" in site.refusal()


def test_a_written_file_may_be_gone_only_from_a_scratch_directory(site):
    site.sh("mkdir tmp")
    site.save("count:tmp/marker", "count:counter")
    site.sh("rm tmp/marker counter")
    assert flag_in(site.refusal()) == f"-XX:CRaCMayChange={site.folder}/counter"


def test_paths_that_may_change(site):
    name = "my [conf], it's é*"
    site.sh(f'mkdir "{name}"; printf test > "{name}/a"')
    site.save(f"each:read:{name}/a")
    site.sh(f'printf live > "{name}/a"')
    for flag in (flag_in(site.refusal()), "-XX:CRaCMayChange=my*/", "-XX:CRaCMayChange=*/a"):
        assert site.copy(flag) == "[live]"
    assert site.copy(f"-XX:CRaCMayChange={site.folder}") == "[live]"
    site.refusal("-XX:CRaCMayChange=my")


def test_a_restore_in_another_directory(site):
    site.sh("printf test > settings")
    site.save("read:settings")
    other = site.lab.new_folder("other")
    assert site.copy(folder=other) == "[test]"
    site.check_differs(f"{other}/settings is missing", folder=other)
    site.sh(f"printf live > {other}/settings")
    assert f"{other}/settings has changed" in site.refusal(folder=other)
    site.sh(f"cp settings {other}; printf live > settings")
    assert site.copy("-XX:CRaCWorkingDirectory=command", folder=other) == "[test]"


def test_more_files_than_are_recorded(site):
    site.save("many:cache")
    assert "more than 50000" in site.refusal()
    site.save("many:cache", words=["-XX:CRaCMayChange=cache"])
    site.copy()


def test_the_files_of_the_jdk(site):
    site.lab.jdk = site.lab.copy_jdk()
    site.save("issuers", "each:zone", words=["TZ=Europe/Oslo"])
    for name in ("conf/security/java.security", "lib/tzdb.dat", "lib/security/cacerts"):
        with (site.lab.jdk / name).open("ab") as file:
            file.write(b"\n")
        assert f"{name} has changed" in site.refusal("TZ=Europe/Oslo")


def as_container(site, name, hosts, resolver):
    """Runs what follows with a host name and two files of its own."""
    files = [site.lab.write(f"{name}.{i}", text) for i, text in enumerate((hosts, resolver))]
    script = f'hostname {name}; mount --bind "$1" /etc/hosts; mount --bind "$2" /etc/resolv.conf'
    enter = ["unshare", "--map-root-user", "--mount", "--uts"]
    site.under = [*enter, "sh", "-ec", f'{script}; shift 2; exec "$@"', "sh", *files]


def test_the_files_of_a_resolver(site):
    built = "127.0.0.1\tlocalhost buildkitsandbox\n::1 localhost ip6-localhost ip6-loopback\n"
    pod = "# Kubernetes-managed hosts file.\n127.0.0.1\tlocalhost\nfe00::1\tip6-allnodes\n"
    pod += "10.1.0.7\tshop-0.shop.default.svc.cluster.local\tshop-0\n"
    as_container(site, "buildkitsandbox", built, "nameserver 192.0.2.1\n")
    site.save("read:/etc/hosts", "read:/etc/resolv.conf")
    as_container(site, "shop-0", pod, "# Generated\r\nnameserver  192.0.2.1")
    site.copy()
    as_container(site, "shop-0", pod + "10.1.0.9 database\n", "nameserver 192.0.2.53\n")
    assert flag_in(site.refusal()) == "-XX:CRaCMayChange=/etc/hosts,/etc/resolv.conf"


def test_the_default_trust_store_and_key_store_are_renewed(site):
    keytool = f"{site.lab.tool('keytool')} -genkeypair -keyalg EC -storepass password"
    for name in ("test", "production"):
        site.sh(f"{keytool} -keystore {name}.p12 -dname CN={name}")
    site.sh("cp -p test.p12 store; touch -r store test.p12 production.p12")

    def stores(file):
        pairs = [("", file), ("Password", "password")]
        kinds = ("trustStore", "keyStore")
        return [f"-Djavax.net.ssl.{kind}{end}={value}" for kind in kinds for end, value in pairs]

    orders = ["each:own-name", "each:trust:production.p12", "each:trust:test.p12"]
    site.save(*orders, words=stores("store"))
    assert site.copy() == "[CN=test, rejected, CN=test]"
    live = "[CN=production, CN=production, rejected]"
    assert site.copy(*stores("production.p12")) == site.normal(*stores("production.p12")) == live
    site.sh("cp -p production.p12 store")
    assert site.copy() == live

    site.save("each:own-name", words=stores("later.p12"))
    site.sh("cp production.p12 later.p12")
    assert "later.p12 is new" in site.refusal()

    site.save("issuers", words=stores("store"))
    site.check_differs("javax.net.ssl.trustStore has another value", *stores("test.p12"))


def test_an_export_has_the_files_that_the_start_read(site):
    site.sh(
        "mkdir plugins; touch plugins/a.jar plugins/key credentials unread; printf test > settings"
    )
    site.save("read:settings", "list:plugins", "exists:credentials", "variable:DB", words=["DB=1"])
    context = site.lab.new_path("context")
    export = site.run("jcrac", [], "export", site.image, context)
    export.expect_exit()
    assert "as the start had them: DB" in export.output()
    exported = context.glob(f"layers/*{site.folder}/**/*")
    assert {path.name for path in exported} == {"a.jar", "plugins", "settings"}
    for name in ("plugins/key", "credentials"):
        assert f"{name} is left out" in export.output()


def test_code_is_read_again_only_when_it_may_have_changed(lab, site):
    code = lab.copy_in(site.classes) / "Starter.class"
    site.classes = code.parent
    site.save()
    trace, cache = lab.new_path("trace"), f"XDG_CACHE_HOME={lab.new_folder('cache')}"

    def reads_code():
        site.under = ["strace", "-fqq", "-e", "trace=pread64", "-e", "signal=none"]
        site.under += ["-P", code, "-o", trace]
        site.copy(cache)
        return trace.read_text() != ""

    assert not reads_code()
    # As on another host. A change time that is only a tick old proves nothing.
    lab.run(["sh", "-c", 'chmod u+w "$0" && sleep 0.1', code])
    assert [reads_code(), reads_code()] == [True, False]

    before = code.stat()
    code.write_bytes(code.read_bytes().replace(b"KNOWS", b"KNEW."))
    os.utime(code, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "Starter.class has changed since the checkpoint" in site.refusal(cache)

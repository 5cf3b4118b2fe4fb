# SPDX-License-Identifier: GPL-2.0-only
"""Variables, properties, options and arguments: a copy has its own, or is refused."""

import json
import socket

import pytest
from starter_site import FALL_BACK, flag_in, knowledge

from thawlab import web
from thawlab.surroundings import SURROUNDINGS, TERMINAL


def test_variables_and_properties_that_were_asked_for(site):
    built = ["DB=test-secret", "-Dpool=small-secret"]
    site.save("variable:DB", "variable:NEW", "property:pool", "property:new", words=built)
    site.check_same(*built, "UNREAD=1", "-Dunread=1")
    assert site.copy("DB=test-secret") == site.normal(*built)
    site.check_differs("the variable DB has another value (read by Starter)", "DB=x", built[1])
    site.check_differs("the variable DB is not set any more", built[1])
    site.check_differs("the variable NEW is new", *built, "NEW=")
    site.check_differs("the property pool has another value (read by Starter)", built[0], "-Dpool")
    site.check_differs("the property new is new", *built, "-Dnew=1")
    site.check_differs("the property pool was given to the start", built[0])
    site.check_same(built[0], "-Dpool=overridden", built[1])

    changed = ["DB=live-secret", "NEW=live-secret", "-Dpool=live-secret", "-Dnew=live-secret"]
    refusal = site.refusal(*changed)
    assert "secret" not in refusal
    assert b"secret" not in next(site.image.glob("*/crac-inputs")).read_bytes()
    assert sorted(flag_in(refusal).split("=")[1].split(",")) == ["DB", "NEW", "new", "pool"]
    site.copy(*changed, flag_in(refusal))
    site.copy(*changed, "-XX:CRaCMayChange= D* , ?EW", "-XX:CRaCMayChange=pool,new,")


def test_the_variables_that_choose_native_libraries(site):
    built = "LD_LIBRARY_PATH=/opt/old"
    site.save(words=[built])
    site.check_same(built)
    assert "LD_LIBRARY_PATH has another value" in site.refusal("LD_LIBRARY_PATH=/opt/new")
    assert "LD_PRELOAD is new (read by the dynamic" in site.refusal(built, "LD_PRELOAD=libm.so.6")


def test_what_may_change_is_kept_with_the_image(site):
    site.save("each:variable:DB_URL", "variable:MODE", words=["-XX:CRaCMayChange=DB_*"])
    site.check_same("DB_URL=live")
    assert "DB_URL" not in site.refusal("DB_URL=live", "MODE=1")
    assert "DB_*" in site.jcrac("inspect")


def test_a_property_that_a_whole_command_lacks_is_gone(site):
    site.save("later:property:mode", words=["-Dmode=test"])
    assert site.copy() == "[test]"
    assert site.copy(whole=True) == site.normal() == "[null]"


def test_a_property_that_the_program_has_set_stays(site):
    site.save("set:mode", "later:property:mode", words=["-Dmode=given"])
    assert "by the program" in site.copy("-Dmode=given") == site.normal("-Dmode=given")


def test_a_walk_through_the_names(site):
    site.save("names:FEATURE_", words=["FEATURE_A=1"])
    site.check_same("FEATURE_A=2")
    site.check_differs("FEATURE_B is new", "FEATURE_A=1", "FEATURE_B=1")
    site.check_differs("FEATURE_A is not set any more")


def test_a_copy_of_all(site):
    site.save("copy:A", "properties:a", words=["A=1", "-Da=1"])
    site.check_same("A=1", "-Da=1", "-Djava.io.tmpdir=.")
    site.check_differs("the variable A has another value", "A=2", "-Da=1")
    site.check_differs("the variable B is new", "A=1", "B=2", "-Da=1")
    site.check_differs("the property a has another value", "A=1", "-Da=2")
    site.check_differs("the property b is new", "A=1", "-Da=1", "-Db=2")


def test_what_a_platform_sets_is_no_difference(site):
    site.save("copy:A", "variable:HOSTNAME", "variable:TERM", "format", words=TERMINAL)
    for variables in SURROUNDINGS.values():
        site.copy(*variables)
    site.under = ["env", "-i"]
    site.copy()


def test_a_setting_that_only_looks_like_a_services(site):
    site.save("copy:A", words=["MAIL_SERVICE_HOST=test", "HISTORY_URL=test"])
    refusal = site.refusal("MAIL_SERVICE_HOST=live", "HISTORY_URL=live")
    assert flag_in(refusal) == "-XX:CRaCMayChange=MAIL_SERVICE_HOST,HISTORY_URL"


def test_options_in_a_variable_belong_to_the_environment(site):
    variable = "JAVA_TOOL_OPTIONS=-Dprofile='a test' -XX:+UseSerialGC"
    site.save("property:profile", words=[variable, "-Dpro=1"])
    assert site.copy(variable) == "[a test]"
    assert flag_in(site.refusal()) == "-XX:CRaCMayChange=profile"


def test_but_it_counts_when_it_is_asked_for(site):
    site.save("variable:DB_SERVICE_HOST", "variable:HOME", words=["HOME=/a"])
    site.check_differs("DB_SERVICE_HOST is new", "HOME=/a", "DB_SERVICE_HOST=10.0.0.1")
    site.check_differs("HOME has another value", "HOME=/b")


def test_arguments_and_options_without_effect(site):
    site.save("one", words=["-ea"])
    site.copy("-ea", whole=True)
    site.check_differs("the option -Xss is not as at the start", "-ea", "-Xss2m")
    site.check_differs("the option -ea was given to the start")
    site.check_differs("the property file.encoding has", "-ea", "-Dfile.encoding=ISO-8859-1")
    site.copy("-Xss2m", flag_in(site.refusal("-Xss2m")))
    for site.orders in (["two-secret"], []):
        assert "secret" not in site.check_differs("the arguments are not those", "-ea")
    site.copy("-ea", "-XX:CRaCMayChange=arguments", whole=True)


def test_the_locale_and_the_encoding(site):
    site.sh("mkdir locales; localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8")
    locales = f"LOCPATH={site.folder}/locales:/usr/lib/locale"
    site.save("format", words=[locales])
    site.check_same(locales, "LANG=xx_XX.UTF-8")
    site.check_differs("another locale", locales, "LANG=de_DE.UTF-8")
    site.check_differs("the property user.language", locales, "-Duser.language=de")
    site.save("format", words=[locales, "LANG=de_DE.UTF-8"])
    assert site.copy(locales, "LC_ALL=de_DE.UTF-8") == "[1,5]"
    site.check_differs("another locale", locales)
    site.save("format", words=["LANG=C"])
    site.check_differs("another encoding")


def test_the_time_zone_is_renewed_unless_an_object_holds_it(site):
    for zone in ("UTC", "Europe/Oslo"):
        site.save("each:zone", "each:zone-name", words=[f"TZ={zone}"])
        assert site.copy("TZ=Asia/Tokyo") == "[Asia/Tokyo, Asia/Tokyo]"
        site.check_same("-Duser.timezone=America/Lima")
        site.save("zone", words=[f"TZ={zone}"])
        site.check_same(f"TZ=:{zone}")
        site.check_same(f"-Duser.timezone={zone}", "TZ=Asia/Tokyo")
        site.check_differs("the default time zone is another", "TZ=Asia/Tokyo")


def test_callbacks_may_read_again(site):
    site.sh("echo test > secret")
    site.save("again:variable:DB", "again:property:pool", "again:read:secret", "variable:MODE")
    site.sh("echo live > secret")
    live = ["DB=live", "-Dpool=1"]
    site.check_same(*live)
    refusal = site.check_differs("callbacks have not read these again", *live, "MODE=1")
    assert flag_in(refusal) == "-XX:CRaCMayChange=MODE"
    assert "the option -Xss" in site.refusal(*live, "-Xss2m")


@pytest.mark.parametrize(("changed", "answer"), [("DB", b"!"), ("MODE", b"")])
def test_no_client_is_served_before_the_callbacks_have_read_again(site, changed, answer):
    port = web.free_port()
    site.sh("mkfifo gate")
    site.save(f"again:serve:{port}", "again:variable:DB", "again:gate:gate", "variable:MODE")
    copy = site.launch(f"{changed}=live")
    copy.wait_for_output("LISTENS")
    with socket.create_connection((web.HOST, port), timeout=0.3) as client:
        with pytest.raises(TimeoutError):
            client.recv(1)
        site.sh("echo > gate")
        client.settimeout(60)
        assert client.recv(1) == answer
    copy.expect_exit(0 if answer else 1)


def test_a_callback_that_fails_has_read_nothing(site):
    site.save("again:variable:DB", "again:fail")
    assert "the variable DB is new" in site.refusal("DB=live")


def test_a_clone_is_compared_with_what_its_command_gives(site):
    site.sh("printf test > settings")
    site.orders = ["variable:DB", "read:settings", "wait"]
    original = site.run("java", ["DB=test", f"-XX:CRaCCheckpointTo={site.image}"], *site.main())
    original.wait_for_output("WAITS")
    site.sh("printf live > settings")
    clone = ["clone", str(original.pid), "-XX:CRaCEngineOptions=dry_run"]
    site.run("jcrac", [], *clone).expect_exit()
    refused = site.run("jcrac", ["DB=live"], *clone)
    refused.expect_exit(1)
    assert flag_in(refused.output()) == "-XX:CRaCMayChange=DB"


def test_the_image_of_a_copy_has_the_inputs_of_both(site):
    site.save("again:variable:DB", "variable:MODE", "twice", words=["DB=test"])
    first, site.image = site.image, site.lab.new_path("image")
    restore = [f"-XX:CRaCRestoreFrom={first}", f"-XX:CRaCCheckpointTo={site.image}"]
    site.run("java", [*restore, "DB=live"]).expect_exit(137)
    assert "live" in site.copy("DB=live")
    assert "DB" not in site.refusal("DB=live", "MODE=1")


def test_inspect_and_verify(site):
    site.sh("echo 1 > settings")
    with socket.create_server((web.HOST, 0)) as peer:
        port = peer.getsockname()[1]
        orders = ["variable:DB", "variable:NEW", "read:settings", f"connect:{port}"]
        site.save(*orders, words=["DB=test-secret", "-XX:CRaCMaxAge=7d"])
    shown = site.jcrac("inspect")
    for line in ("DB, by Starter", f"{site.folder}/settings, by", f":{port}, by", "older than 7d"):
        assert line in shown
    facts = json.loads(site.jcrac("inspect", "--json"))
    new = {"kind": "variable", "name": "NEW", "missing": True, "reader": "Starter"}
    assert new in facts["inputs"] and facts["maxAge"] == "7d"

    assert "is whole" in site.jcrac("verify", words=["DB=test-secret"])
    site.sh("echo 2 > settings")
    report = site.jcrac("verify", status=1)
    assert "DB is not set any more" in report and "settings has changed" in report
    site.jcrac("verify", "--may-change", "DB,settings")


def test_an_image_expires(site):
    site.save("one", words=["-XX:CRaCMaxAge=1s"])
    site.sh("sleep 2")
    site.check_differs("its limit is -XX:CRaCMaxAge=1s")
    assert "CRaCMaxAge=1s" in site.jcrac("verify", status=1)


def test_the_image_of_a_copy_expires_with_its_original(site):
    site.save("twice", words=["-XX:CRaCMaxAge=1h"])
    first, site.image = site.image, site.lab.new_path("image")
    restore = [f"-XX:CRaCRestoreFrom={first}", f"-XX:CRaCCheckpointTo={site.image}"]
    site.run("java", [*restore, "-XX:CRaCMaxAge=7d"]).expect_exit(137)
    assert 0 < int(json.loads(site.jcrac("inspect", "--json"))["maxAge"].rstrip("s")) < 3600


def test_a_malformed_age(site):
    site.save("one")
    site.copy("-XX:CRaCMaxAge=1h")
    for age in ("0s", "5", "1w", "1 h", "1.5h", "-1h", "99999999999999999999d"):
        assert "CRaCMaxAge takes" in site.refusal(f"-XX:CRaCMaxAge={age}")
    start = site.run("java", ["-XX:CRaCMaxAge=1w", "-version"])
    start.expect_exit(1)
    assert "CRaCMaxAge takes" in start.output()


def test_the_flags_of_a_fleet_are_applied(site):
    site.save("later:direct:2", "later:processors", "later:exhaust", words=["-Xmx64m"])
    flags = "-XX:ActiveProcessorCount=7 -XX:MaxDirectMemorySize=1m -Xmx64m"
    assert site.copy(f"JAVA_TOOL_OPTIONS={flags}") == site.normal(*flags.split())
    assert site.copy(*flags.split()) == "[OutOfMemoryError, OutOfMemoryError, 7]"
    site.launch("-XX:+ExitOnOutOfMemoryError", FALL_BACK).expect_exit(3)

    site.save("later:crash", words=["-XX:-CreateCoredumpOnCrash"])
    crashed = site.launch("-XX:ErrorFile=crash.log")
    assert crashed.wait() != 0
    assert (site.folder / "crash.log").exists(), crashed.output()


@pytest.mark.parametrize("collector", ["G1", "Serial", "Parallel"])
def test_the_initial_heap_is_applied(site, collector):
    sizes = [f"-XX:+Use{collector}GC", "-XX:MaxRAM=512m", "-Xmx256m"]
    site.save("later:committed:110", "later:heap", "later:churn", words=sizes)
    assert site.copy(*sizes).startswith("[400, false")
    for initial in ("-XX:InitialRAMPercentage=25", "-Xms128m"):
        copy = site.launch(*sizes, initial)
        copy.expect_exit()
        assert knowledge(copy.output()) == site.normal(*sizes, initial) == "[400, true, 128]"

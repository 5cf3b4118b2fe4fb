# SPDX-License-Identifier: GPL-2.0-only
"""A user's adapter for a small library: what the JDK promises to any adapter."""

import zipfile

import pytest
from adapter_subject import HERE, Subject, off

EXPORT = "--add-exports=java.base/jdk.internal.crac=ALL-UNNAMED"
SERVICE = "META-INF/services/jdk.crac.adapter.Adapter"


def write_jar(path, classes, pattern, service=None):
    with zipfile.ZipFile(path, "w") as jar:
        for file in classes.glob(pattern):
            jar.write(file, file.relative_to(classes))
        if service is not None:
            jar.writestr(SERVICE, service)
    return path


@pytest.fixture(scope="module")
def adapter_classes(module_lab):
    api = module_lab.jdk / "lib/crac-adapters.jar"
    return module_lab.compile(HERE / "CounterAdapter.java", "-cp", api)


@pytest.fixture(scope="module")
def adapter(module_lab, adapter_classes):
    service = "\ufeff# As Windows saves it.\r\nCounterAdapter \r\n"
    jar = write_jar(module_lab.new_path("adapter"), adapter_classes, "*.class", service)
    return f"-Djdk.crac.adapters={jar}"


@pytest.fixture(scope="module")
def compiled(module_lab):
    return Subject(module_lab, "Counting Counter", options=[EXPORT])


@pytest.fixture
def subject(lab, compiled):
    return compiled.again(lab)


def start(subject, *options):
    return subject.start(options=[EXPORT, *options])


@pytest.mark.parametrize("collector", ["Serial", "Parallel", "G1", "Z", "Shenandoah"])
def test_no_thread_sees_a_library_before_it_is_renewed(subject, adapter, collector):
    subject.save(start(subject, adapter, f"-XX:+Use{collector}GC"))
    answers = subject.ask_copies("first")
    assert [answer[::2] for answer in answers] == [["true", "true"]] * 3
    assert len({(answer[1], answer[3]) for answer in answers if answer[1] == answer[3]}) == 3
    facts = subject.inspect()
    assert (facts["adapters"], facts["sharedDraws"]) == (["acme"], [])


def test_an_adapter_can_be_switched_off_and_what_is_left_is_named(subject, adapter):
    subject.save(start(subject, adapter, off("netty, acme")))
    assert subject.copy().ask("now") == ["false"]
    facts = subject.inspect()
    assert (facts["adapters"], facts["sharedDraws"]) == ([], ["shaded.acme.Counter"])


def test_an_original_that_goes_on_is_left_as_it_is(lab, subject, adapter):
    original = start(subject, adapter, "-XX:CRaCEngineOptions=keep_running")
    original.ask("work", 2)
    lab.jcmd(original.process, "JDK.checkpoint").expect_exit()
    assert original.ask("now") == ["false"]
    assert subject.copy().ask("now") == ["true"]


def test_a_held_jvm_is_renewed_when_it_resumes(lab, subject, adapter):
    original = start(subject, adapter, "-XX:CRaCEngine=sim")
    lab.jcmd(original.process, "JDK.checkpoint").expect_exit()
    assert original.ask("first")[::2] == ["true", "true"]


@pytest.mark.slow
def test_a_thread_that_stays_in_the_library_is_named(subject, adapter):
    original = start(subject, adapter)
    original.ask("work", 600)
    assert 'the thread "worker" is in shaded.acme.Counter.work' in subject.refusal(original)


def test_another_version_is_refused_by_name(lab, subject, adapter):
    jar = write_jar(lab.folder / "acme-counter-3.0.1.jar", subject.classes, "shaded/*/*")
    subject.class_path = f"{jar}:{subject.class_path}"
    refusal = subject.refusal(start(subject, adapter))
    assert "shaded.acme.Counter is of version 3.0.1. It fits 1.2 to 2.x" in refusal
    assert off("acme") in refusal


def test_a_library_with_other_fields_is_refused_by_name(lab, adapter):
    subject = Subject(lab, "Counting Counter", options=[EXPORT], spelling=("PROCESS", "NODE"))
    refusal = subject.refusal(start(subject, adapter))
    assert "acme does not recognise this version" in refusal and "has no field PROCESS" in refusal


def test_a_mistake_in_the_options_is_named(lab, subject, adapter_classes):
    lacking = write_jar(lab.new_path("jar"), adapter_classes, "*.class")
    misspelled = write_jar(lab.new_path("jar"), adapter_classes, "*.class", "Other")
    for option, text in {
        off("kafka"): "names kafka, but the adapters are agroal, ",
        "-Djdk.crac.adapters=missing.jar": "missing.jar: there is no such file",
        f"-Djdk.crac.adapters={lacking}": f"names no adapter in {SERVICE}",
        f"-Djdk.crac.adapters={misspelled}": "Cannot make the adapter Other",
    }.items():
        original = start(subject, option)
        assert text in subject.refusal(original)
        original.process.kill()

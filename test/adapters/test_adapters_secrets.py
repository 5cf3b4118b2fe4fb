# SPDX-License-Identifier: GPL-2.0-only
"""Libraries that make keys, nonces and session ids, in their oldest and newest versions."""

import re

import pytest
from adapter_subject import Subject, off

from thawlab.crac import CHECKPOINTED

KEEP_RUNNING = "-XX:CRaCEngineOptions=keep_running"


@pytest.mark.slow
@pytest.mark.parametrize("artifact", ["jdk15on:1.60", "jdk18on:1.81", "jdk18on:1.87"])
def test_bouncycastle_makes_other_secrets_in_each_copy(lab, artifact):
    subject = Subject(lab, "Ciphers", f"org.bouncycastle:bcprov-{artifact}")
    assert subject.repeats("secrets") == 0
    assert "Ciphers" in subject.inspect()["sharedDraws"]
    # Only the three generators that builders have made need the adapter.
    assert subject.repeats("secrets", options=[off("bouncycastle")]) == 15


def sessions(lab, version):
    return Subject(lab, "Sessions", f"io.ktor:ktor-server-sessions-jvm:{version}")


@pytest.mark.slow
@pytest.mark.parametrize("version", ["2.3.2", "3.0.0", "3.6.1"])
def test_ktor_makes_other_session_ids_in_each_copy(lab, version):
    subject = sessions(lab, version)
    assert subject.repeats(1000) == 0
    assert subject.repeats(1000, options=[off("ktor")]) > 100


@pytest.mark.slow
def test_an_image_does_not_predict_the_session_ids_of_its_original(lab):
    subject = sessions(lab, "3.6.1")
    original = subject.start(options=[KEEP_RUNNING])
    original.ask(1)
    lab.jcmd(original.process, "JDK.checkpoint", "dry_run=true").expect_exit()
    assert len(set(nonces := original.ask(10))) == len(nonces)
    lab.jcmd(original.process, "JDK.checkpoint").expect_exit()
    memory = b"".join(path.read_bytes() for path in subject.image.glob("*/pages-*"))
    assert not [nonce for nonce in original.ask(10) if nonce.encode() in memory]


def test_openssl_draws_other_bytes_in_copies_with_one_pid(lab):
    subject = Subject(lab, "OpenSsl")
    java = ["unshare", "--map-current-user", "--pid", "--fork", "--mount-proc", lab.tool("java")]
    if lab.start([*java[:-1], "true"]).wait() != 0:
        pytest.skip("this host gives an ordinary user no namespaces")
    options = [f"-XX:CRaCCheckpointTo={subject.image}", "--enable-native-access=ALL-UNNAMED"]
    lab.start([*java, *options, "-cp", subject.class_path, "OpenSsl"]).expect_exit(CHECKPOINTED)
    output = "".join(lab.run([*java, f"-XX:CRaCRestoreFrom={subject.image}"]) for _ in range(3))
    assert len(set(re.findall(r"DRAWN 1 (.*)", output))) == 6

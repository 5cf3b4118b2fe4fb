# SPDX-License-Identifier: GPL-2.0-only
"""An image keeps no variable that its program has not read, and a copy has its own."""

import json
import secrets
from pathlib import Path

import pytest

from thawlab.crac import CHECKPOINTED
from thawlab.lab import is_root


def token():
    return secrets.token_hex(12)


def test_a_copy_has_the_environment_and_the_command_line_of_its_restore(site):
    unread, given = token(), token()
    site.save("env,PATH", under=["env", f"CI_TOKEN={unread}"])
    assert not site.holds(unread)

    copy = site.restore("-Dmarker", under=["env", f"GIVEN={given}", "JDK_CRAC_STORE_REGION=x"])
    assert (copy("env,CI_TOKEN"), copy("env,GIVEN")) == ("null", given)
    process = Path(f"/proc/{copy.process.pid}")
    for variables in (copy("child-env"), (process / "environ").read_text()):
        assert f"GIVEN={given}" in variables
        assert "CI_TOKEN" not in variables
        assert "JDK_CRAC_STORE" not in variables
    assert (process / "cmdline").read_text().endswith("\0-Dmarker\0")
    assert str(copy.process.pid) in site.lab.run([site.lab.tool("jcmd"), "Clerk", "VM.uptime"])


def test_nor_does_the_image_of_a_copy_keep_what_that_was_given(site):
    site.save()
    for _ in range(2):
        given = token()
        copy = site.restore(f"-XX:CRaCCheckpointTo={site.image}", under=["env", f"GIVEN={given}"])
        assert given in Path(f"/proc/{copy.process.pid}/environ").read_text()
        copy("env,PATH")
        site.checkpoint(copy)
        copy.process.expect_exit(CHECKPOINTED)
        assert not site.holds(given)


def test_an_original_that_goes_on_keeps_its_environment(site):
    value = token()
    options = ["-XX:CRaCEngineOptions=keep_running"]
    original = site.start(options=options, under=["env", f"SETTING={value}"])
    site.checkpoint(original)
    assert original("env,SETTING") == value
    assert value in original("child-env")


def test_a_value_that_native_code_points_to_stays(site):
    value = token()
    site.save("point-at,SETTING", under=["env", f"SETTING={value}"])
    assert site.restore()("pointed-at") == value


def test_a_copy_looks_for_programs_in_its_own_path(lab, site):
    lab.write("greet", "#!/bin/sh\necho hello").chmod(0o755)
    copy = site.save("child-env").restore(under=["env", f"PATH={lab.folder}"])
    assert copy("run,greet") == "hello\n"


def test_a_variable_that_a_library_sets_by_reflection_stays(site):
    opens = ["--add-opens=java.base/java.util=ALL-UNNAMED"]
    assert site.save("put-env,SET,here", options=opens).restore()("env,SET") == "here"


def test_a_secret_within_a_variable_is_found(site):
    site.save(under=["env", f"JAVA_TOOL_OPTIONS=-Xss1m -Ddb.password={token()} -Dother=1"])
    assert "the value of JAVA_TOOL_OPTIONS" in site.jcrac("export", "context", status=1)


def test_thousands_of_variables_reach_a_copy(site):
    links = [f"SERVICE_{number}_PORT=tcp://10.0.0.1:{number}" for number in range(7000)]
    copy = site.save(under=["env", *links]).restore(under=["env", *links])
    assert copy("env,SERVICE_6999_PORT") == "tcp://10.0.0.1:6999"


def test_a_secret_that_the_program_has_read_is_named_and_does_not_leave_unasked(lab, site):
    variables = [f"{name}={token()}" for name in ("DB_PASSWORD", "GREETING", "CI_TOKEN")]
    output = site.build("keep-env,DB_PASSWORD", "keep-env,GREETING", under=["env", *variables])
    (named,) = (line for line in output.splitlines() if "values of these variables" in line)
    assert "DB_PASSWORD" in named
    assert "GREETING" in named
    assert "CI_TOKEN" not in output
    assert not any(variable.partition("=")[2] in output for variable in variables)
    assert "DB_PASSWORD" in json.loads(site.jcrac("inspect", "--json"))["variables"]

    for command in (["export", "context"], ["push", "s3://bucket/app"]):
        refusal = site.jcrac(
            *command, under=["env", "AWS_ENDPOINT_URL=http://127.0.0.1:1"], status=1
        )
        assert "the value of DB_PASSWORD, which" in refusal
    assert not (lab.folder / "context").exists()
    site.jcrac("export", "context", "--allow-secrets")


def test_data_is_not_exported_beside_a_sealed_image_unasked(lab, site):
    journal, store = lab.write("orders", "1\n"), lab.write("server.p12", "keys")
    resource = site.classes / "client.p12"
    resource.write_text("keys")
    site.save(f"journal,{journal}", f"open,{store}")
    lab.run([lab.tool("jcrac"), "keygen", "host"])
    assert "it is not sealed" in site.refusal("-XX:CRaCEngineOptions=key_file=host.key")
    assert "it is not sealed" in site.jcrac("verify", "--key=host.key", status=1)
    site.jcrac("seal", "--to=host.pub")
    output = site.jcrac("export", "context", "--key=host.key", f"--include={journal}")
    root = f"{lab.folder}/context/layers/application"
    for file in (store, resource):
        assert f"{file} is left out" in output
        assert not Path(f"{root}{file}").exists()
    assert Path(f"{root}{journal}").exists()
    assert Path(f"{root}{site.classes}/Clerk.class").exists()


@pytest.mark.skipif(not is_root(), reason="needs root")
def test_root_restores_the_image_of_another_user_only_on_request(lab, site):
    site.save()
    restore = [
        lab.tool("java"),
        f"-XX:CRaCRestoreFrom={site.image}",
        "-XX:CRaCEngineOptions=dry_run",
    ]
    refused = lab.start(restore, privileged=True)
    refused.expect_exit(1)
    assert "whose code would run as root" in refused.output()
    lab.run([*restore, "-XX:CRaCEngineOptions=as_root"], privileged=True)
    lab.run(["chown", "-R", "0", site.image], privileged=True)
    lab.run(restore, privileged=True)

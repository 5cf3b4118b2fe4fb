# SPDX-License-Identifier: GPL-2.0-only
"""Parts of the store helper that only read text, in programs that can make no connection."""

import json
import subprocess

import pytest
from test_images_library import STORE, build, fuzz

URLS = {
    "safe": """https://store.invalid/a HTTP://LocalHost http://localhost:80/ http://127.0.0.1
        http://127.9.9.9:1/a@b http://[::1]:80/ http://[::1]""",
    "exposed": """http://store.invalid/127.0.0.1 http://127.0.0.1.invalid http://localhost.invalid
        http://128.0.0.1 http://0.0.0.0 http://[::2] http://localhost:80.invalid
        http://store.invalid#localhost http://store.invalid?localhost""",
    "refused": r"""http://localhost@store.invalid http://localhost:80@store.invalid http:///a
        http://localhost\.invalid http://localhost%2e.invalid ftp://localhost localhost""",
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    parts = [STORE / name for name in ("url", "settings", "provider_choice")]
    program = build("gcc", tmp_path_factory.mktemp("settings"), "store_settings_test.c", *parts)

    def ask(*arguments, **variables):
        # The helper finds its provider once, and keeps it.
        variables["ASAN_OPTIONS"] = "detect_leaks=0"
        return subprocess.check_output([program, *arguments], env=variables, text=True).strip()

    return ask


@pytest.mark.parametrize("verdict", URLS)
def test_only_tls_and_the_usual_names_of_loopback_are_safe(ask, verdict):
    urls = URLS[verdict].split()
    assert {url: ask(url) for url in urls} == dict.fromkeys(urls, verdict)


def test_the_text_of_a_providers_url(ask):
    assert ask() == ask(AWS_INSTANCE_METADATA="true") == ask(AWS_ROLE_ARN="role") == "none"
    assert ask(AWS_CONTAINER_CREDENTIALS_RELATIVE_URI="/v2/id").endswith(".170.2/v2/id")
    assert ask(AWS_CONTAINER_CREDENTIALS_RELATIVE_URI=".invalid/") == "refused"
    assert ask(AWS_CONTAINER_CREDENTIALS_FULL_URI="http://agent.invalid/") == "refused"
    web = {"AWS_WEB_IDENTITY_TOKEN_FILE": "token", "AWS_ROLE_ARN": "role"}
    assert ask(**web, AWS_REGION="eu-west-1") == "https://sts.eu-west-1.amazonaws.com/"
    assert ask(**web, AWS_REGION="cn-north-1") == "https://sts.cn-north-1.amazonaws.com.cn/"


@pytest.mark.slow
def test_fuzz_the_answers_of_providers(tmp_path):
    fields = {"AccessKeyId": "a", "SecretAccessKey": "b", "Expiration": "2030-01-01T00:00:00.1Z"}
    elements = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    seeds = [json.dumps(fields).encode(), f"<R>{elements}</R>".encode()]
    fuzz(tmp_path, "fuzz_credentials.c", [STORE / "credential_text", STORE / "xml"], seeds)

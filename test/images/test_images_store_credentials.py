# SPDX-License-Identifier: GPL-2.0-only
"""Where the credentials for a store come from. Every provider here is a mock on loopback."""

import json
import threading
import time
from urllib.parse import parse_qsl

import pytest
from store_helper import ELSEWHERE, MEMORY, OWN, Bucket, parts_of, plain_image

from thawlab import web
from thawlab.fake_store import Key

AWS = "AWS_"
ROLE = "arn:aws:iam::1:role/a+b"
ROLES = "/latest/meta-data/iam/security-credentials/"
KINDS = ["container", "web", "instance"]


class Issuer:
    """A container's agent, a security token service and a metadata service in one."""

    def __init__(self, bucket):
        self.bucket, self.lifetime, self.issued = bucket, 3600, []
        self.proxy = bucket.serve(self.answer)
        self.url = f"http://{web.HOST}:{self.proxy.port}"
        self.replace_token("first+token")

    def replace_token(self, token):
        self.token, self.file = token, self.bucket.lab.write("token", f"{token}\n")

    def name(self, kind, prefix=AWS):
        variables = {
            "container": {
                f"{prefix}CONTAINER_CREDENTIALS_FULL_URI": f"{self.url}/container?id=1",
                f"{prefix}CONTAINER_AUTHORIZATION_TOKEN_FILE": self.file,
            },
            "web": {
                f"{prefix}WEB_IDENTITY_TOKEN_FILE": self.file,
                f"{prefix}ROLE_ARN": ROLE,
                f"{OWN}ENDPOINT_URL_STS": self.url,
            },
            "instance": {
                f"{OWN}INSTANCE_METADATA": "true",
                f"{prefix}EC2_METADATA_SERVICE_ENDPOINT": self.url,
            },
        }
        self.bucket.variables |= variables[kind]

    def issue(self, kind):
        self.issued.append(key_id := f"{kind}{len(self.issued)}")
        self.bucket.store.keys[key_id] = key = Key(f"se/cret+{key_id}", f"to/ken+{key_id}=")
        end = time.strftime("%Y-%m-%dT%H:%M:%S.123Z", time.gmtime(time.time() + self.lifetime))
        fields = {"AccessKeyId": key_id, "SecretAccessKey": key.secret, "Expiration": end}
        if kind != "web":
            return json.dumps({**fields, "Token": key.token}).encode()
        elements = (f"<{n}>{v}</{n}>" for n, v in {**fields, "SessionToken": key.token}.items())
        return f"<Response><Credentials>{''.join(elements)}</Credentials></Response>".encode()

    def answer(self, exchange):
        request, headers = (exchange.method, exchange.path), exchange.headers
        form = {"Action": "AssumeRoleWithWebIdentity", "Version": "2011-06-15", "RoleArn": ROLE}
        form |= {"RoleSessionName": "thaw-jdk", "WebIdentityToken": self.token}
        has_session = headers.get("x-aws-ec2-metadata-token") == "session"
        if request == ("GET", "/container?id=1") and headers.get("Authorization") == self.token:
            exchange.reply(200, self.issue("container"))
        elif request == ("POST", "/") and dict(parse_qsl(exchange.body.decode())) == form:
            exchange.reply(200, self.issue("web"))
        elif request == ("PUT", "/latest/api/token"):
            has_limit = "x-aws-ec2-metadata-token-ttl-seconds" in headers
            exchange.reply(200 if has_limit else 400, b"session")
        elif request == ("GET", ROLES) and has_session:
            exchange.reply(200, b"a-role\n")
        elif request == ("GET", f"{ROLES}a-role") and has_session:
            exchange.reply(200, self.issue("instance"))
        else:
            exchange.refuse(403, "AccessDenied")


@pytest.fixture
def bucket(lab):
    with Bucket.open(lab) as bucket:
        bucket.load(image := plain_image(lab))
        bucket.parts = parts_of(image)
        bucket.store.keys |= {OWN: Key("secret"), AWS: Key("secret", "token")}
        yield bucket


@pytest.fixture
def issuer(bucket):
    issuer = Issuer(bucket)
    # Whatever the product does, it knows no other metadata service.
    bucket.variables[f"{AWS}EC2_METADATA_SERVICE_ENDPOINT"] = issuer.url
    return issuer


def name_keys(bucket, prefix):
    bucket.variables |= {f"{prefix}ACCESS_KEY_ID": prefix, f"{prefix}SECRET_ACCESS_KEY": "secret\n"}
    if prefix == AWS:
        bucket.variables[f"{AWS}SESSION_TOKEN"] = "token"


def signers(bucket):
    bucket.store.signers.clear()
    assert bucket.pull() == bucket.parts
    return set(bucket.store.signers)


def test_each_provider_wins_over_the_earlier_ones(bucket, issuer):
    assert "the environment names no credentials" in bucket.refused_pull()
    assert not issuer.proxy.log
    for prefix in (AWS, OWN):
        for kind in ["instance"] * (prefix == OWN) + ["container", "web"]:
            issuer.name(kind, prefix)
            count = len(issuer.issued)
            assert signers(bucket) == {f"{kind}{count}"}
        name_keys(bucket, prefix)
        assert signers(bucket) == {prefix}


def test_our_endpoint_and_region_win(bucket, issuer):
    name_keys(bucket, AWS)
    bucket.variables |= {f"{AWS}ENDPOINT_URL_S3": issuer.url, f"{AWS}REGION": "theirs"}
    bucket.variables[f"{OWN}REGION"] = "ours"
    assert signers(bucket) == {AWS}
    assert "/ours/s3/aws4_request" in bucket.proxy.log[0].headers["Authorization"]


def test_our_role_is_taken_with_the_pods_token(bucket, issuer):
    issuer.name("web")
    name_keys(bucket, AWS)
    bucket.variables |= {f"{AWS}ROLE_ARN": "the application's", f"{OWN}ROLE_ARN": ROLE}
    assert signers(bucket) == {"web0"}


def test_a_containers_token_may_be_a_variable_and_passes_no_proxy(bucket, issuer):
    issuer.name("container")
    del bucket.variables[f"{AWS}CONTAINER_AUTHORIZATION_TOKEN_FILE"]
    bucket.variables[f"{AWS}CONTAINER_AUTHORIZATION_TOKEN"] = issuer.token
    stranger = bucket.serve(lambda exchange: exchange.refuse(403))
    bucket.variables["http_proxy"] = f"http://{web.HOST}:{stranger.port}"
    assert signers(bucket) == {"container0"}
    assert not stranger.log


@pytest.mark.parametrize("kind", KINDS)
def test_credentials_that_expire_during_a_download_are_renewed_once(bucket, issuer, kind):
    issuer.name(kind)
    bucket.store.objects.clear()
    bucket.load(image := plain_image(bucket.lab, pages=1000))
    lock = threading.Lock()

    def expire(exchange):
        with lock:
            if exchange.path.endswith(MEMORY) and issuer.token == "first+token":
                issuer.replace_token("second+token")
                bucket.store.keys[f"{kind}0"].is_expired = True

    bucket.proxy.before = expire
    assert bucket.fetch().all_parts() == parts_of(image)
    assert issuer.issued == [f"{kind}0", f"{kind}1"]


@pytest.mark.parametrize("is_down", [False, True])
def test_credentials_are_renewed_before_their_end(bucket, issuer, is_down):
    issuer.name("container")
    issuer.lifetime = 5

    def use_up_half(exchange):
        if len(bucket.proxy.log) == 1:
            issuer.lifetime = 3600
            issuer.proxy.before = lambda asked: is_down and asked.refuse(500)
            exchange.refuse(503, Retry_After="2")

    bucket.proxy.before = use_up_half
    assert signers(bucket) == {"container0" if is_down else "container1"}
    assert len(issuer.proxy.log) == 2


def test_fixed_credentials_that_have_expired_are_not_tried_again(bucket):
    name_keys(bucket, AWS)
    bucket.store.keys[AWS].is_expired = True
    assert "400 ExpiredToken" in bucket.refused_pull()
    assert len(bucket.proxy.log) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_provider_is_tried_again(bucket, issuer, kind):
    issuer.name(kind)
    fault = (400, "IDPCommunicationError") if kind == "web" else (503, "")
    issuer.proxy.before = lambda exchange: len(issuer.proxy.log) < 3 and exchange.refuse(*fault)
    assert signers(bucket) == {f"{kind}0"}


@pytest.mark.parametrize(
    ("status", "answer", "text"),
    [
        (404, b"", "it answers 404"),
        (200, b"[", "holds no usable credentials"),
        (200, b" " * 70000, "longer than 64 KiB"),
        (200, b'{"AccessKeyId": "a\\r\\nb: c", "SecretAccessKey": "hush"}', "no usable"),
        (200, b'{"Code": "Unauthorized", "Message": "no trust"}', "Unauthorized: no trust"),
    ],
    ids=["missing", "broken", "long", "two lines", "refused"],
)
def test_a_bad_answer_of_a_provider_is_named(bucket, issuer, status, answer, text):
    issuer.name("container")
    issuer.proxy.before = lambda exchange: exchange.reply(status, answer)
    output = bucket.refused_pull()
    assert "cannot get credentials from the container's agent" in output and text in output
    assert "hush" not in output and "no image" not in output and not bucket.proxy.log


@pytest.mark.parametrize(
    ("kind", "name", "value", "text"),
    [
        ("web", f"{OWN}ACCESS_KEY_ID", "id", f"set both {OWN}ACCESS_KEY_ID and"),
        ("web", f"{AWS}ROLE_ARN", "", "set both AWS_WEB_IDENTITY_TOKEN_FILE and"),
        ("web", f"{AWS}WEB_IDENTITY_TOKEN_FILE", "missing", "cannot read the token in missing"),
        ("web", f"{OWN}ENDPOINT_URL_STS", "http://{}", "sent only over https://"),
        (
            "container",
            f"{AWS}CONTAINER_CREDENTIALS_FULL_URI",
            "http://{}/",
            "must start with https",
        ),
        ("instance", f"{OWN}INSTANCE_METADATA", "yes", "is true or false"),
        ("instance", f"{OWN}INSTANCE_METADATA", "false", "names no credentials"),
    ],
)
def test_a_wrong_setting_is_named_and_no_provider_is_asked(bucket, issuer, kind, name, value, text):
    issuer.name(kind)
    bucket.variables[name] = value.format(f"{ELSEWHERE}:{issuer.proxy.port}")
    assert text in bucket.refused_pull()
    assert not issuer.proxy.log

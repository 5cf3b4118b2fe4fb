# SPDX-License-Identifier: GPL-2.0-only
"""Images in a real S3 server, behind a proxy that injects faults."""

import itertools
import re
from collections import Counter
from contextlib import closing

import pytest
from keeper_image import Image
from store_helper import cache_entries, flipped

from thawlab import store, web
from thawlab.procfs import MIB
from thawlab.proxy import Proxy
from thawlab.store import BUCKET, OPEN_BUCKET

NUMBERS = itertools.count()
IMPATIENT = "-XX:CRaCEngineOptions=store_timeout=1"


class Remote:
    """A place in the store, through a proxy of its own."""

    def __init__(self, lab, proxy):
        self.lab, self.proxy, self.secret = lab, proxy, store.SECRET
        self.url = f"s3://{BUCKET}/a b+c&é%/{next(NUMBERS)}"

    def start(self, tool, *arguments):
        variables = store.variables(self.proxy.port, self.secret)
        return self.lab.start([*variables, self.lab.tool(tool), *arguments])

    def run(self, tool, *arguments, status=0):
        (process := self.start(tool, *arguments)).expect_exit(status)
        return process.output()

    def push(self, image, *options, status=0):
        return self.run("jcrac", "push", *options, image.folder, self.url, status=status)

    def pull(self, image, *options, status=0):
        return self.run("jcrac", "pull", *options, self.url, image.folder, status=status)

    def restore(self, *flags, status=0):
        return self.run("java", f"-XX:CRaCRestoreFrom={self.url}", *flags, status=status)


@pytest.fixture(scope="module")
def server(module_lab):
    return store.start(module_lab, store.install() or pytest.skip("SeaweedFS needs micromamba"))


@pytest.fixture
def remote(module_lab, server):
    with closing(Proxy(server)) as proxy:
        yield Remote(module_lab, proxy)


def is_data(exchange):
    return exchange.method == "GET" and "crac-generation-" in exchange.path


def cut(exchange):
    exchange.cut_at = len(exchange.answer) // 2


def shorten(exchange):
    exchange.answer = exchange.answer[: len(exchange.answer) // 2]


def stall(exchange):
    exchange.cut_at, exchange.stalls = 0, True


def answer(status, code="", **headers):
    return lambda exchange: exchange.refuse(status, code, **headers)


def test_a_push_follows_the_rules_of_s3_and_a_pull_brings_the_same_back(remote, image):
    remote.push(image)
    puts = [each for each in remote.proxy.log if each.method in ("PUT", "POST")]
    assert puts[-1].path.endswith("/crac-manifest")
    parts = {}
    for each in puts:
        if found := re.search(r"partNumber=(\d+)&uploadId=(.*)", each.path):
            parts.setdefault(found[2], {})[int(found[1])] = len(each.body)
    assert parts
    for sizes in parts.values():
        assert sorted(sizes) == list(range(1, len(sizes) + 1))
        assert all(sizes[number] >= 5 * MIB for number in range(1, len(sizes)))

    pulled = Image(image.lab, image.lab.new_path("pulled"))
    remote.pull(pulled)
    assert pulled.memory.read_bytes() == image.memory.read_bytes()
    pulled.assert_restores()
    assert remote.restore() == "CHECKED\n"
    served = [each for each in remote.proxy.log if each.path.endswith("/crac-manifest")][-1]
    assert served.answer_headers["Cache-Control"] == "no-cache"


def test_a_pull_takes_only_what_a_trusted_key_has_signed(remote, packed, keys, signer):
    packed.jcrac("sign", "--key", signer.secret)
    remote.push(packed)
    pulled = Image(packed.lab, packed.lab.new_path("pulled"))
    assert "not trusted" in remote.pull(pulled, "--trust", keys.public, status=1)
    assert not pulled.manifest.exists()
    remote.pull(pulled, "--trust", signer.public)
    pulled.assert_restores(signer.trusts)


def test_the_head_comes_first_and_later_restores_take_the_cache(remote, packed):
    packed.train()
    remote.push(packed)
    cache = packed.lab.new_folder("cache")
    option = f"-XX:CRaCEngineOptions=cache={cache}"
    remote.proxy.log.clear()
    copies = [
        remote.start("java", f"-XX:CRaCRestoreFrom={remote.url}", option, "-Dthen=check,wait")
        for _ in range(2)
    ]
    for copy in copies:
        copy.wait_for_output("CHECKED")
        copy.wait_for("filling the cache", lambda: len(cache_entries(cache)) == 2)
        copy.terminate()
    names = Counter(each.path.rpartition("/")[2] for each in remote.proxy.log)
    assert set(names) == {"crac-manifest", "crac-head", packed.memory.name}

    remote.proxy.log.clear()
    assert remote.restore(option) == "CHECKED\n"
    assert len(remote.proxy.log) == 1
    assert ".download" in remote.run("jcrac", "cache", "list", cache)


@pytest.mark.parametrize("with_key", [False, True])
def test_a_sealed_and_signed_image_stays_so(remote, image, keys, signer, with_key):
    image.jcrac("seal", "--to", keys.public)
    image.jcrac("sign", "--key", signer.secret)
    remote.push(image, *(["--key", keys.secret] if with_key else []))
    assert remote.restore(keys.opens, signer.trusts) == "CHECKED\n"
    assert "not sealed for" in remote.restore(signer.opens, status=1)
    remote.pull(pulled := Image(image.lab, image.lab.new_path("pulled")))
    pulled.assert_restores(keys.opens, signer.trusts)

    def alter(exchange):
        if is_data(exchange) and len(exchange.answer) > MIB // 2:
            exchange.answer = exchange.answer[:-9999] + b"!" * 9999

    remote.proxy.after = alter
    # Either the reader or the helper finds it first.
    output = remote.restore(keys.opens, signer.trusts, "-Dthen=wait", status=1)
    assert re.search("has been altered|is not as it was written", output)


def test_bits_that_flip_on_the_way_never_reach_a_copy(remote, image):
    remote.push(image)
    seen = set()

    def flip(exchange):
        if is_data(exchange) and len(exchange.answer) > MIB // 2:
            exchange.answer = flipped(exchange.answer, MIB // 4)
            seen.add(exchange.path.rpartition("/")[2])

    remote.proxy.after = flip
    assert remote.restore() == "CHECKED\n"
    assert seen == {"crac-head", image.memory.name}

    # As in a bucket that has no checksums of blocks.
    remote.proxy.before = lambda each: each.path.endswith("crac-checksums") and each.refuse(404)
    output = remote.restore(status=1)
    assert "is not as it was written" in output and "CHANGED" not in output
    remote.proxy.after = lambda exchange: None
    assert remote.restore() == "CHECKED\n"


def test_every_first_try_may_fail(remote, packed):
    faults = [cut, answer(503, "SlowDown"), answer(500), answer(400, "RequestTimeout"), answer(429)]
    faults, seen = itertools.cycle(faults), set()

    def fail_once(exchange):
        if (key := (exchange.method, exchange.path, exchange.headers.get("Range"))) not in seen:
            seen.add(key)
            is_end = exchange.method == "POST" and "uploadId" in exchange.path
            (
                answer(200, "InternalError")
                if is_end
                else shorten
                if "Range" in exchange.headers and len(seen) % 3 == 0
                else next(faults)
            )(exchange)

    remote.proxy.after = fail_once
    packed.jcrac("unpack")
    remote.push(packed)
    assert remote.restore() == "CHECKED\n"
    seen.clear()
    remote.pull(packed)
    packed.assert_restores()


@pytest.mark.parametrize(
    ("fault", "text"),
    [
        (cut, "transfer closed|bytes missing"),
        (shorten, "bytes instead of"),
        (stall, "too slow|timed out"),
        (answer(404, "NoSuchKey"), "404 NoSuchKey"),
        (answer(503, "SlowDown"), r"tried \d+ times.*503 SlowDown"),
        (answer(307, Location="/elsewhere"), "no redirection is followed"),
    ],
    ids=["cut", "short", "stall", "missing", "busy", "moved"],
)
def test_a_lasting_fault_is_named_and_leaves_nothing(remote, packed, fault, text):
    remote.push(packed)
    remote.proxy.after = lambda exchange: "pages-" in exchange.path and fault(exchange)
    cache = packed.lab.new_folder("cache")
    options = [IMPATIENT, f"-XX:CRaCEngineOptions=cache={cache}"]
    # A copy that already runs would wait far longer for a fault that may pass.
    if not re.search("404|redirection", text):
        options.append("-XX:CRaCEngineOptions=lazy=false")
    assert re.search(text, remote.restore(*options, "-Dthen=wait", status=1))
    version = remote.restore(
        *options, "-XX:+CRaCIgnoreRestoreIfUnavailable", "-cp", ".", "Missing", status=1
    )
    assert "starting normally" in version and "Could not find or load main class" in version
    assert not cache_entries(cache)

    before = packed.manifest.read_text()
    assert re.search(text, remote.pull(packed, "--timeout=1", status=1))
    assert packed.manifest.read_text() == before and packed.generation
    assert not any("elsewhere" in each.path for each in remote.proxy.log)


def test_a_failed_push_leaves_the_earlier_image_and_no_open_upload(remote, packed, original):
    remote.push(packed)
    remote.proxy.before = lambda exchange: (
        "partNumber=2" in exchange.path and answer(403, "AccessDenied")(exchange)
    )
    assert "403 AccessDenied" in remote.push(original, status=1)
    assert any(each.method == "DELETE" and "uploadId" in each.path for each in remote.proxy.log)
    assert remote.restore() == "CHECKED\n"


def test_wrong_credentials_and_places_are_not_tried_again(remote, packed):
    assert "it holds no image" in remote.restore(status=1)
    remote.secret = "wrong"
    assert "403 SignatureDoesNotMatch" in remote.restore(status=1)
    remote.secret = None
    assert "the environment names no credentials" in remote.restore(status=1)
    assert len(remote.proxy.log) == 3
    remote.url, remote.secret = "s3:///prefix", store.SECRET
    assert "not the name of a bucket" in remote.restore(status=1)
    assert "needs AWS_REGION" in Image(packed.lab, "s3://bucket/prefix").output(status=1)


def test_a_push_removes_only_old_generations_from_any_page_of_the_list(remote, packed):
    remote.url, remote.secret = f"s3://{OPEN_BUCKET}/pruned", None
    names, old = [], []

    def page(exchange):
        exchange.path += "&max-keys=7" * ("list-type" in exchange.path)

    def age(exchange):
        for name in old if "list-type" in exchange.path else []:
            # It was pushed in one year, and replaced in the next.
            for file, year in ((b"", b"2001"), (b"crac-marker", b"2002")):
                entry = rb"(%s/%s(?:(?!</Contents>).)*<LastModified>)\d{4}" % (name.encode(), file)
                exchange.answer = re.sub(entry, rb"\g<1>" + year, exchange.answer)

    remote.proxy.before, remote.proxy.after = page, age
    for number in range(4):
        packed.jcrac("pack")
        names.append(packed.generation.name)
        old = [names[0], names[2]] if number == 3 else []
        assert "Warning" not in remote.push(packed)
    deleted = Counter(e.path.split("/")[3] for e in remote.proxy.log if e.method == "DELETE")
    assert deleted == {names[0]: len(list(packed.generation.iterdir())) + 1}
    assert remote.restore() == "CHECKED\n"


def test_a_web_server_with_tls_and_without_a_head(remote, server, packed):
    lab, remote.url = packed.lab, f"s3://{OPEN_BUCKET}/web"
    remote.push(packed)
    pem, subject = (
        lab.new_path("pem"),
        ["-subj", "/CN=test", "-addext", f"subjectAltName=IP:{web.HOST}"],
    )
    lab.run(
        [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            *subject,
            "-keyout",
            pem,
            "-out",
            pem,
        ]
    )
    with closing(Proxy(server, pem)) as proxy:
        proxy.before = lambda exchange: (
            exchange.path.endswith("crac-head") and answer(404)(exchange)
        )
        served = Image(lab, f"https://{web.HOST}:{proxy.port}/{OPEN_BUCKET}/web/")
        assert "certificate" in served.output(status=1)
        copy = served.restore(under=[*store.variables(server), f"AWS_CA_BUNDLE={pem}"])
        copy.expect_exit()
        assert not any("Authorization" in each.headers for each in proxy.log)

        proxy.before = lambda exchange: exchange.headers.pop("Range", None)
        whole = served.restore(under=["env", f"AWS_CA_BUNDLE={pem}"])
        whole.expect_exit(1)
        assert "does not send the range" in whole.output()


def test_a_local_restore_loads_no_libcurl(lab):
    for program in ("bin/java", "bin/jcrac", "lib/craclibc", "lib/criu"):
        assert "curl" not in lab.run(["ldd", lab.jdk / program])
    assert "curl" not in lab.run(["readelf", "--dynamic", lab.jdk / "lib/cracengine"])
    assert "libcurl" in lab.run(["ldd", lab.jdk / "lib/cracstore"])


def test_the_helper_needs_only_what_old_versions_of_libcurl_have(lab):
    symbols = lab.run(["nm", "--dynamic", "--undefined-only", lab.jdk / "lib/cracstore"])
    known = """easy_cleanup easy_getinfo easy_init easy_perform easy_reset easy_setopt easy_strerror
        getdate global_init slist_append slist_free_all""".split()
    used = set(re.findall(r" curl_(\w+)", symbols))
    assert "easy_perform" in used and used <= set(known)

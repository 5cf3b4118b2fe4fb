# SPDX-License-Identifier: GPL-2.0-only
"""Sealed and signed images."""

import base64
import json
import re
import secrets
import shutil
import stat
import tempfile
from pathlib import Path

import pytest
from keeper_image import Image, Keys

from thawlab.crac import CHECKPOINTED
from thawlab.packed import flip

BLOCK = 4096
EAGER = "-XX:CRaCEngineOptions=lazy=false"
WRITES = "trace=write,pwrite64,writev,pwritev,pwritev2,splice,sendfile,copy_file_range"


@pytest.fixture
def sealed(image, keys):
    image.jcrac("seal", "--to", keys.public)
    return image


@pytest.fixture
def memory_folder():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


def largest(image):
    return max(image.generation.iterdir(), key=lambda path: path.stat().st_size)


def files_with(folder, text):
    return [path for path in folder.rglob("*") if path.is_file() and text in path.read_bytes()]


def test_keygen_keeps_the_secret_private_and_replaces_nothing(lab, keys):
    assert stat.S_IMODE(keys.secret.stat().st_mode) == 0o600
    before = keys.secret.read_text()
    lab.start([lab.tool("jcrac"), "keygen", keys.secret.with_suffix("")]).expect_exit(1)
    assert keys.secret.read_text() == before


def test_each_recipient_restores_and_nobody_else(image, keys, signer, lab):
    other = Keys(lab, "other")
    image.train()
    image.jcrac("seal", "--to", keys.public, "--to", other.public)
    copies = [image.restore(keys.opens), image.restore(other.opens, EAGER)]
    for copy in copies:
        copy.expect_exit()
        assert copy.output() == "CHECKED\n"
    image.assert_restores(keys.opens, "-XX:CRaCEngineOptions=verify,direct_map=false")
    assert "key_file=PATH" in image.output(status=1)
    assert "not sealed for the key" in image.output(signer.opens, status=1)
    fallback = ["-XX:+CRaCIgnoreRestoreIfUnavailable", "-cp", ".", "Missing"]
    assert "starting normally" in image.output(*fallback, status=1)

    assert len(image.inspect()["sealedFor"]) == 2 and "needs" not in image.inspect()
    assert json.loads(image.jcrac("inspect", "--json", "--key", keys.secret))["workingSet"] > 0
    assert "only with --key" in image.jcrac("verify")
    assert "this host has" in image.jcrac("verify", "--key", keys.secret)
    for command in (["pack"], ["unpack"], ["seal", "--to", keys.public]):
        assert "it is sealed" in image.jcrac(*command, status=1)


def test_no_plain_byte_is_written_to_a_disk(lab, keys, memory_folder):
    classes = lab.compile(Path(__file__).with_name("Secrets.java"))
    marker, image, cache = (
        secrets.token_hex(12),
        Image(lab, lab.new_path("image")),
        lab.new_folder("cache"),
    )
    java = [
        "env",
        f"SECRET={marker}",
        lab.tool("java"),
        f"-Djava.io.tmpdir={memory_folder}",
        "-XX:CRaCMayChange=SECRET",
        keys.seals,
    ]
    # Files that were written and removed again would escape a search afterwards.
    original = lab.start([*java, f"-XX:CRaCCheckpointTo={image.folder}", "-cp", classes, "Secrets"])
    seen = set()

    def note_files():
        seen.update(p.name for p in image.folder.glob("*/*") if not p.is_symlink() and p.exists())
        return not original.is_running()

    original.wait_for("its end", note_files)
    original.expect_exit(CHECKPOINTED)
    assert {name for name in seen if not name.endswith(".sealed")} <= {
        "crac-marker",
        "crac-manifest",
    }

    for _ in range(2):
        for path in memory_folder.iterdir():
            path.unlink()
        trace = memory_folder / "trace"
        strace = ["strace", "-f", "-y", "-s0", "-e", WRITES, "-o", trace]
        copy = image.restore(keys.opens, f"-XX:CRaCEngineOptions=cache={cache}", under=strace)
        copy.expect_exit()
        assert copy.output() == "SAME true\n"
        written = set(re.findall(r"\(\d+<(/[^>]*)>", trace.read_text()))
        assert {
            p
            for p in written
            if not p.startswith(("/memfd:", "/dev/", "/proc/", "/tmp/hsperfdata_"))
        } == {str(copy.log)}
    assert files_with(lab.folder, marker.encode()) == [] == list(cache.iterdir())

    # The search does find it in an image that is not sealed. That one must not hold the key.
    again = [keys.opens, "-Dagain=true", f"-XX:CRaCCheckpointTo={lab.folder}/later"]
    image.output(*again, "-XX:CRaCEngineOptions=encrypt_to=none", status=CHECKPOINTED)
    assert files_with(lab.folder / "later", marker.encode())
    text = keys.secret.read_text().split()[1]
    for secret in (text.encode(), base64.b64decode(text)[:32]):
        assert files_with(lab.folder / "later", secret) == []


def test_temporary_files_go_back_to_a_disk_only_if_that_is_allowed(lab, keys):
    classes = lab.compile(Path(__file__).with_name("Secrets.java"))
    image = Image(lab, lab.new_path("image"))
    java = ["env", "SECRET=x", lab.tool("java"), f"-Djava.io.tmpdir={lab.temporary}", keys.seals]
    java += ["-XX:CRaCMayChange=SECRET"]
    lab.start(
        [*java, f"-XX:CRaCCheckpointTo={image.folder}", "-cp", classes, "Secrets"]
    ).expect_exit(CHECKPOINTED)
    lab.run(["find", lab.temporary, "-mindepth", "1", "-delete"])
    if lab.run(["stat", "-f", "--format=%T", lab.temporary]) != "tmpfs\n":
        assert "carry_to_disk" in image.output(keys.opens, status=1)
        assert not any(lab.temporary.iterdir())
    assert image.output(keys.opens, "-XX:CRaCEngineOptions=carry_to_disk") == "SAME true\n"


def test_a_copy_of_a_sealed_image_writes_no_plain_one_unasked(sealed, keys):
    again = [keys.opens, "-Dthen=checkpoint,check", f"-XX:CRaCCheckpointTo={sealed.folder}"]
    assert "encrypt_to=PUBLIC_KEY" in sealed.output(*again, status=1)
    sealed.output(*again, keys.seals, status=CHECKPOINTED)
    sealed.assert_restores(keys.opens)


@pytest.mark.parametrize("change", ["flip", "swap", "drop", "foreign block", "foreign part"])
def test_blocks_cannot_be_changed_or_moved(original, sealed, keys, change):
    other = original.copy()
    other.jcrac("seal", "--to", keys.public)
    data, foreign = bytearray(largest(sealed).read_bytes()), largest(other).read_bytes()
    first, second = (slice(number * BLOCK, (number + 1) * BLOCK) for number in (300, 301))
    if change == "flip":
        data[first.start] ^= 1
    elif change == "swap":
        data[first], data[second] = data[second], data[first]
    elif change == "drop":
        sealed.edit_manifest(f"part {len(data)} ", f"part {len(data) - BLOCK} ")
        del data[first]
    else:
        whole = slice(None) if change == "foreign part" else first
        data[whole] = foreign[whole]
    largest(sealed).write_bytes(data)
    assert "has been altered" in sealed.output(keys.opens, EAGER, status=1)


def test_the_outer_manifest_may_name_no_descriptor(sealed):
    sealed.edit_manifest("\nrecipient ", "\nfree-fd 9\ndescriptor 5 null\nrecipient ")
    assert "its manifest is incomplete" in sealed.jcrac("inspect", status=1)


@pytest.mark.parametrize("form", ["plain", "packed", "sealed"])
def test_a_signed_image_restores_and_an_altered_one_does_not(image, keys, signer, form):
    if form != "plain":
        image.jcrac(*(["pack"] if form == "packed" else ["seal", "--to", keys.public]))
    opens = [keys.opens] * (form == "sealed")
    trusting = [*opens, signer.trusts]
    assert "it is not signed" in image.output(*trusting, status=1)
    image.jcrac("sign", "--key", signer.secret)
    for options in (trusting, [keys.trusts, *trusting, EAGER], opens):
        image.assert_restores(*options)
    assert "not trusted" in image.output(*opens, keys.trusts, status=1)
    assert "A trusted key" in image.jcrac("verify", "--trust", signer.public)

    for pattern in ("crac-plan*", "crac-signature", largest(image).name):
        altered = image.copy()
        part = next(altered.generation.glob(pattern))
        flip(part, part.stat().st_size // 2)
        assert "has been altered" in altered.output(*trusting, EAGER, status=1), pattern
        assert "has been altered" in altered.jcrac("verify", "--trust", signer.public, status=1)
    image.edit_manifest("\npart ", "\nlabel a b\npart ")
    assert "its manifest is not as it was signed" in image.output(*trusting, status=1)


def test_an_altered_page_ends_a_lazy_copy_before_it_is_seen(packed, signer):
    packed.jcrac("sign", "--key", signer.secret)
    packed.damage_chunk("metaspace")
    assert "has been altered" in packed.output(signer.trusts, "-Dthen=wait", status=1)


def test_what_changes_an_image_says_that_the_signature_is_void(image, keys, signer):
    for change in (
        image.train,
        lambda: image.jcrac("pack"),
        lambda: image.jcrac("seal", "--to", keys.public),
    ):
        assert "void" not in image.jcrac("sign", "--key", signer.secret)
        assert "voids the signature" in change()
        assert image.inspect()["signedBy"] is None


def test_key_files_as_people_save_and_mistake_them(sealed, keys, lab):
    text = keys.secret.read_text().strip()

    def restore(content, status, encoding="utf-8"):
        (path := lab.write("saved.key", "")).write_bytes(content.encode(encoding))
        output = sealed.output(f"-XX:CRaCEngineOptions=key_file={path}", status=status)
        assert text[-40:] not in output
        return output

    for saved in (text, f"\ufeff{text}\r\n", f"\n  {text[:60]}\n{text[60:]} \n\n"):
        restore(saved, 0)
    assert "is damaged" in restore(text[:30] + ("A" if text[30] != "A" else "B") + text[31:], 1)
    assert "ASCII" in restore(text, 1, "utf-16")
    assert "is a public key" in restore(keys.public.read_text(), 1)
    assert text[-40:] not in sealed.output(f"-XX:CRaCEngineOptions=key_file={text}", status=1)
    start = lab.java(
        "-XX:CRaCCheckpointTo=x", f"-XX:CRaCEngineOptions=encrypt_to={keys.secret}", "-version"
    )
    start.expect_exit(1)
    assert "is a secret key" in start.output()


def test_no_link_leads_an_export_to_the_key(sealed, keys, lab):
    folder = lab.new_folder("included")
    (folder / "conf").mkdir()
    key = Path(shutil.copy(keys.secret, folder / "conf"))
    shutil.chown(key, keys.secret.stat().st_uid)
    (folder / "current").symlink_to("conf/")
    (folder / "up").symlink_to(f"../{folder.name}//")
    context = lab.new_path("context")
    sealed.jcrac("export", "--key", key, "--include", folder, after=[context])
    assert Path(f"{context}/layers/application{folder}/current").is_symlink()
    assert not list(context.rglob("*.key"))


def test_data_in_the_images_own_directory_is_withheld_too(lab, classes, keys):
    image = Image(lab, lab.new_folder("image"))
    lab.run(["cp", "-r", classes, inside := image.folder / "classes"])
    (inside / "application.properties").write_text("password=x")
    lab.java(f"-XX:CRaCCheckpointTo={image.folder}", keys.seals, "-cp", inside, "Keeper").wait()
    output = image.jcrac("export", "--key", keys.secret, after=["context"])
    assert "application.properties is left out" in output
    assert not list(Path(f"{lab.folder}/context/layers/application{inside}").glob("*.properties"))


def test_an_export_has_the_sealed_image_and_not_its_key(sealed, keys, lab):
    context = lab.new_path("context")
    assert "needs --key" in sealed.jcrac("export", after=[context], status=1)
    sealed.jcrac("export", "--key", keys.secret, "--include", keys.secret, after=[context])
    exported = Image(lab, Path(f"{context}/layers/image{sealed.folder}"))
    assert exported.manifest.read_text() == sealed.manifest.read_text()
    exported.assert_restores(keys.opens)
    assert not list(context.rglob("*.key"))
    assert f'"--key", "{keys.secret}"' in (context / "Containerfile").read_text()
    shutil.rmtree(context)

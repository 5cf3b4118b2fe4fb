# SPDX-License-Identifier: GPL-2.0-only
"""The image library by itself, under the sanitizers."""

import os
import subprocess
from pathlib import Path

import pytest

from thawlab.packed import ENTRY, HEADER, PAIR, tables

HERE = Path(__file__).parent
SOURCES = HERE.parents[1] / "src"
NATIVE = SOURCES / "java.base/linux/native"
STORE = NATIVE / "cracstore"
JCRAC = SOURCES / "jdk.crac/linux/native/jcrac"
LIBRARIES = [NATIVE / "libcracutil", NATIVE / "libcracimage"]
PARTS = {path.stem: path for library in LIBRARIES for path in library.rglob("*.c")}
FUZZ_SECONDS = 60


def build(compiler, folder, source, *parts, sanitizers="address,undefined"):
    utilities = ("error", "allocation", "file_io", "file_systems", "proc_files", "strings_list")
    parts = dict.fromkeys([*parts, *utilities, "host_libc"])
    sources = [HERE / source, *(PARTS.get(part) or f"{part}.c" for part in parts)]
    strict = ["-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter", "-D_GNU_SOURCE"]
    checks = ["-O1", "-g", f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all"]
    folders = [*LIBRARIES, STORE, JCRAC, SOURCES / "hotspot/share/include"]
    folders.append(SOURCES / "hotspot/os/posix/include")
    headers = [f"-I{folder}" for folder in folders]
    # Only GCC has names for all of the CPU's features.
    platform = [PARTS["platform_x86_64"], "-c", "-o", folder / "platform.o"]
    subprocess.run(["gcc", *strict, *headers, *platform], check=True)
    sources.append(folder / "platform.o")
    command = [compiler, *strict, *checks, *headers, *sources, "-llz4", "-lzstd", "-lsodium"]
    command += ["-ljansson", "-lexpat"]
    subprocess.run([*command, "-o", folder / "program"], check=True)
    return folder / "program"


@pytest.fixture(scope="module")
def properties(tmp_path_factory):
    # None of these knows a manifest.
    parts = ["packed_source", "packed_index", "packed_sink", "plain_file", "page_stream"]
    parts += ["codec", "parallel", "progress", "checksum", "unpacker"]
    return build("gcc", tmp_path_factory.mktemp("library"), "library_test.c", *parts)


@pytest.mark.parametrize("seed", range(3))
def test_files_come_back_and_any_damage_is_noticed(properties, seed):
    run = subprocess.run([properties, str(seed)], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("40 cases\n", "")


def test_an_image_of_a_cpu_without_xsavec_is_refused_on_one_with_it(tmp_path):
    program = build("gcc", tmp_path, "cpu_test.c", "cpu_features")

    def ask(*needed):
        return subprocess.check_output([program, *needed], text=True).strip()

    here = ask()
    if "xsavec" not in here.split():
        pytest.skip("this CPU has no XSAVEC")
    assert ask(here) == ask("sse3 avx") == "fits"
    for newer in {"avx", "avx512f"} & set(here.split()):
        assert f"lacked {newer}," in ask(" ".join(name for name in here.split() if name != newer))
    assert "-XX:CPUFeatures=" in ask("sse3 xsave")


def test_the_features_are_those_that_the_kernel_lists(tmp_path):
    program = build("gcc", tmp_path, "cpu_test.c", "cpu_features")
    ours = set(subprocess.check_output([program], text=True).split())
    kernel = set(Path("/proc/cpuinfo").read_text().partition("flags")[2].partition("\n")[0].split())
    names = {"rdtscp": "rdtscp", "prfchw": "3dnowprefetch", "avx2": "avx2"}
    for name, flag in names.items():
        assert (name in ours) == (flag in kernel), name


def fuzz(folder, source, parts, seeds):
    program = build("clang", folder, source, *parts, sanitizers="fuzzer,address,undefined")
    (corpus := folder / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    limits = [f"-max_total_time={FUZZ_SECONDS}", "-timeout=10", "-malloc_limit_mb=16"]
    run = subprocess.run([program, *limits, corpus], cwd=folder, capture_output=True, text=True)
    print(run.stderr[-3000:])
    assert run.returncode == 0
    assert len(os.listdir(corpus)) > len(seeds)


@pytest.mark.slow
def test_fuzz_the_manifest(tmp_path):
    manifests = (path.read_bytes() for path in HERE.glob("formats/*/crac-manifest"))
    seeds = [text[: text.rindex(b"checksum ")] for text in manifests]
    fuzz(tmp_path, "fuzz_manifest.c", ["manifest", "page_names", "checksum", "progress"], seeds)


@pytest.mark.slow
def test_fuzz_the_packed_file(tmp_path):
    def without_checksums(data):
        *fields, _, _ = HEADER.unpack_from(data)
        result = bytearray(HEADER.pack(*fields, 0, 0) + data[HEADER.size :])
        index = range(len(data) - -(-fields[4] // fields[3]) * ENTRY.size, len(data))
        for place, table in tables(data) if fields[1] > 1 else [(None, index)]:
            if place:
                PAIR.pack_into(result, place, table.start, 0)
            for entry in table[:: ENTRY.size]:
                result[entry : entry + 8] = bytes(8)
        return result

    seeds = [without_checksums(path.read_bytes()) for path in HERE.glob("formats/*/*/*.packed")]
    fuzz(
        tmp_path,
        "fuzz_packed.c",
        [
            "packed_source",
            "packed_index",
            "plain_file",
            "page_stream",
            "parallel",
            "progress",
            "codec",
        ],
        seeds,
    )


@pytest.mark.slow
def test_fuzz_seals_signatures_and_keys(tmp_path):
    parts = (
        "keys sealing signature block_source manifest page_names plain_file page_stream parallel"
    )
    seeds = [b"\0", b"\1", b"\2thaw-secret-key-1 " + b"A" * 96]
    fuzz(tmp_path, "fuzz_protected.c", [*parts.split(), "progress", "checksum"], seeds)


@pytest.mark.slow
def test_fuzz_heads_answers_and_handshakes(tmp_path):
    parts = [STORE / "head", STORE / "xml", JCRAC / "vm/handshake", "descriptor_passing"]
    region = b'{"base_host_virt_addr": 4096, "size": 8192, "offset": 0, "page_size": 4096}'
    head = b"ThawHed1" + PAIR.pack(1, 0) + PAIR.pack(512, 1024)
    fuzz(tmp_path, "fuzz_peers.c", parts, [b"[%s]" % region, head, b"<E><Code>x</Code></E>"])

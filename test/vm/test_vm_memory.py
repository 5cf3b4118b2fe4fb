# SPDX-License-Identifier: GPL-2.0-only
"""jcrac vm, on invented memory and with a stand-in for the monitor."""

import filecmp
import hashlib
import json
import os
import random
import re
import signal
import socket
from pathlib import Path

import pytest

from thaw import process
from thawlab import procfs
from thawlab.lab import is_root
from thawlab.packed import damage_chunk, flip, tables
from thawlab.procfs import MIB
from thawvm import handler
from thawvm.handler import PAGE, Handler, write_offsets

SIZE = 24 * MIB
LARGE = 64 << 10
HUGE = 2 * MIB
KILLED = 128 + signal.SIGKILL
HUNG_UP = 156
SURPLUS_PAGES = Path("/proc/sys/vm/nr_overcommit_hugepages")


def invent(seed, size=SIZE):
    """Runs of zeros, of text and of noise."""
    draw, data = random.Random(seed), bytearray()
    while len(data) < size:
        length = draw.randint(1, 12) * PAGE
        text = (b"%d" % len(data) * length)[:length]
        data += draw.choice([bytes(length), text, draw.randbytes(length)])
    return data[:size]


class Files:
    def __init__(self, lab, stand_in):
        self.lab, self._stand_in = lab, stand_in
        self.memory = self.file("my memory", invent(1))
        self.packed = self.pack(self.memory)

    def file(self, name, data):
        path = self.lab.write(name, "")
        path.write_bytes(data)
        return path

    def vm(self, *arguments, status=0):
        tool = self.lab.start([self.lab.tool("jcrac"), "vm", *arguments])
        tool.expect_exit(status)
        return tool.output()

    def pack(self, memory, *options):
        self.vm("pack", *options, memory, packed := self.lab.new_path("packed"))
        return packed

    def inspect(self, packed):
        return json.loads(self.vm("inspect", "--json", packed))

    def assert_unpacks(self, packed, memory):
        self.vm("unpack", packed, result := self.lab.new_path("unpacked"))
        assert filecmp.cmp(result, memory, shallow=False)

    def serve(self, *options, packed=None, under=()):
        return Handler(self.lab, self._stand_in, packed or self.packed, SIZE, *options, under=under)

    def diff(self, memory, seed, into=None):
        """Returns a diff, and the memory after it. A third of its pages are zeros.

        As Firecracker does, it leaves the other pages of an existing file as they are.
        """
        draw, data = random.Random(seed), bytearray(memory.read_bytes())
        diff = into or self.file(f"diff {seed}", b"")
        with diff.open("r+b") as file:
            file.truncate(SIZE)
            for offset in draw.sample(range(0, SIZE, PAGE), 90):
                data[offset : offset + PAGE] = page = (
                    draw.randbytes(PAGE) if offset % 3 else bytes(PAGE)
                )
                os.pwrite(file.fileno(), page, offset)
        return diff, self.file(f"memory {seed}", data)

    def layer(self, parent, memory, seed):
        """Returns a layer, and the memory that it stands for."""
        diff, memory = self.diff(memory, seed)
        return self.pack(diff, "--parent", parent), memory


@pytest.fixture(scope="module")
def stand_in(module_lab):
    return handler.build(module_lab, "stand_in")


@pytest.fixture
def files(lab, stand_in):
    return Files(lab, stand_in)


@pytest.fixture
def jailed(lab):
    """The step that makes a monitor the first process of a pid namespace."""
    if lab.start(["unshare", "--user", "--pid", "true"]).wait() != 0:
        pytest.skip("needs user namespaces")
    return "jailed"


@pytest.mark.parametrize("size", [0, 1, PAGE + 1, 8 * MIB, 8 * MIB + PAGE])
@pytest.mark.parametrize("options", [[], ["--compression=zstd", "--chunk-size=256"]])
def test_any_length_comes_back(files, size, options):
    memory = files.file("other", invent(2, size))
    files.assert_unpacks(files.pack(memory, *options), memory)


def test_the_shares_follow_the_threshold(files):
    usual, raw = (
        files.inspect(files.packed),
        files.inspect(files.pack(files.memory, "--raw-above=0")),
    )
    assert usual["chunkSize"] == 8192
    assert sum(usual[kind]["memory"] for kind in ("zero", "raw", "compressed")) == SIZE
    assert all(usual[kind]["memory"] > SIZE / 5 for kind in ("zero", "raw", "compressed"))
    assert (raw["compressed"]["memory"], raw["zero"]) == (0, usual["zero"])
    assert "compressed" in files.vm("inspect", files.packed)


def test_verify_finds_a_bad_chunk_and_a_bad_table(files):
    assert "is whole" in files.vm("verify", files.packed)
    other = files.pack(files.memory)
    flip(other, tables(other.read_bytes())[2][1].start)
    assert "bad index" in files.vm("verify", other, status=1)
    assert "bad index" in files.vm("inspect", other, status=1)
    damage_chunk(files.packed, SIZE // 2)
    assert "bad chunk" in files.vm("verify", files.packed, status=1)
    assert "bad chunk" in files.vm("unpack", files.packed, files.memory, status=1)
    assert files.memory.read_bytes() == invent(1)


def test_bad_operands_cost_no_file(files):
    memory, packed = files.memory, files.packed
    assert "packed already" in files.vm("pack", packed, memory, status=1)
    assert "is not a packed file" in files.vm("pack", memory, memory, status=1)
    assert "is not a packed file" in files.vm("unpack", memory, packed, status=1)
    assert "is not a memory file" in files.vm("unpack", packed, packed, status=1)
    assert "as a parent" in files.vm("pack", "--parent", packed, memory, packed, status=1)
    assert "Address already in use" in files.vm("serve", packed, "--socket", memory, status=1)
    assert "needs --socket" in files.vm("serve", packed, status=2)
    assert "no recording" in files.vm("bench", packed, status=1)
    files.assert_unpacks(packed, memory)
    assert not list(files.lab.folder.glob(".jcrac*"))


def test_clones_with_pages_of_both_sizes_and_with_balloons_share_one_handler(files):
    served, same = files.serve(), f"compare={files.memory}"
    machines = [
        served.machine("shake", *steps, same, page=page)
        for page in (PAGE, HUGE)
        for steps in ([], ["close"], [f"inflate={files.memory}"])
    ]
    for machine in machines:
        machine.expect_exit()
    removal = f"remove={write_offsets(files.lab, range(0, SIZE, 3 * PAGE))}"
    served.machine("shake", same, removal, same).expect_exit()
    assert "ending" not in served.process.output()


@pytest.mark.parametrize("chunk_kib", [8, 64, 256])
def test_a_host_with_large_pages_is_served_from_chunks_of_any_size(files, chunk_kib):
    library, source = files.lab.new_path("library"), Path(__file__).with_name("large_pages.c")
    process.output(["gcc", "-Wall", "-Werror", "-shared", "-fPIC", source, "-o", library])
    library.chmod(0o755)
    packed = files.pack(files.memory, f"--chunk-size={chunk_kib}")
    served = files.serve("--record", packed=packed, under=["env", f"LD_PRELOAD={library}"])
    order, same = write_offsets(files.lab, range(0, SIZE, 3 * LARGE)), f"compare={files.memory}"
    served.machine("shake", f"touch={order}", page=LARGE).expect_exit()
    served.process.wait_for_output(f"recorded {SIZE // (3 * LARGE)} pages")
    served.machine("shake", f"await={order}", same, page=LARGE).expect_exit()
    served.machine("shake", f"inflate={files.memory}", same, page=LARGE).expect_exit()


@pytest.mark.skipif(not is_root(), reason="needs root to allow huge pages")
def test_hugetlb(files):
    before = SURPLUS_PAGES.read_text()
    SURPLUS_PAGES.write_text(str(int(before) + SIZE // HUGE))
    try:
        steps = [f"inflate={files.memory}", f"compare={files.memory}"]
        files.serve().machine("hugetlb", "shake", *steps, page=HUGE).expect_exit()
    finally:
        SURPLUS_PAGES.write_text(before)


def test_machines_that_have_ended_cost_the_handler_nothing(files):
    # With one arena and a fixed threshold, malloc holds little more than what is in use.
    lean = ["env", "MALLOC_ARENA_MAX=1", "MALLOC_MMAP_THRESHOLD_=65536"]
    served = files.serve(packed=files.pack(files.memory, "--compression=zstd"), under=lean)
    touch = f"touch={write_offsets(files.lab, range(0, MIB, PAGE))}"
    folder = Path(f"/proc/{served.process.pid}")

    def cost_after(machines):
        for _ in range(machines):
            served.machine("shake", touch).expect_exit()
            served.process.wait_for("idling", lambda: len(os.listdir(folder / "task")) == 1)
        kib = re.search(r"VmData:\s+(\d+)", (folder / "status").read_text())[1]
        return int(kib) << 10, len(os.listdir(folder / "fd"))

    memory, descriptors = cost_after(2)
    later_memory, later_descriptors = cost_after(30)
    assert later_memory - memory < MIB
    assert later_descriptors == descriptors


def test_a_bad_chunk_or_handshake_ends_only_its_machine(files):
    damage_chunk(files.packed, SIZE // 2)
    served, lab = files.serve(), files.lab
    sound = served.machine("shake", "until=go", f"touch={write_offsets(lab, range(0, MIB, PAGE))}")
    region = '[{"base_host_virt_addr": 4096, "size": %s, "offset": 0, "page_size": %s}]'
    cases = {
        "bad chunk": ["shake", f"compare={files.memory}"],
        "no JSON": ["send=GET / HTTP/1.1"],
        "no list of regions": ["send=[]"],
        "is malformed": ['send=[{"size": 4096}]'],
        "has pages of 8192 bytes": ["send=" + region % (8192, 8192)],
        "another snapshot's file": ["send=" + region % (2 * SIZE, PAGE)],
        "outside of the regions": ["send=" + region % (PAGE, PAGE), f"compare={files.memory}"],
        "no userfaultfd": ["shake=with-another-descriptor"],
        "ends too soon": ['send=[{"size": 4', "close"],
        "longer than 64 KiB": ["send=[" + " " * 70000],
        "in 10 seconds": [],
    }
    machines = {text: served.machine(*steps, "until=never") for text, steps in cases.items()}
    for text, machine in machines.items():
        machine.expect_exit(KILLED)
        (line,) = (
            each
            for each in served.process.output().splitlines()
            if f"ending process {machine.pid}:" in each
        )
        assert text in line
    with socket.socket(socket.AF_UNIX) as probe:
        probe.connect(str(served.socket))
    lab.write("go", "")
    sound.expect_exit()


@pytest.mark.skipif(not is_root(), reason="needs a monitor of another user")
def test_a_machine_that_cannot_be_killed_gets_sigbus(files):
    if tuple(map(int, os.uname().release.split(".")[:2])) < (6, 6):
        pytest.skip("the kernel cannot poison a page")
    damage_chunk(files.packed, 0)
    machine = files.serve().machine("shake", f"compare={files.memory}", privileged=True)
    machine.expect_exit(128 + signal.SIGBUS)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_machine_outlives_its_handler(files, number):
    served = files.serve()
    machine = served.machine("shake", "until=never")
    served.process.wait_for_output("serving process")
    assert "Address already in use" in files.vm(
        "serve", files.packed, "--socket", served.socket, status=1
    )
    served.process.terminate(number)
    machine.expect_exit(KILLED)
    again = files.lab.start(
        [files.lab.tool("jcrac"), "vm", "serve", files.packed, "--socket", served.socket]
    )
    again.wait_for_output("listening on")


def test_a_failure_ends_a_jailed_machine(files, jailed):
    damage_chunk(files.packed, SIZE // 2)
    served = files.serve()
    served.machine(jailed, "shake", f"compare={files.memory}").expect_exit(KILLED)
    served.machine(jailed, "send=[]", "until=never").expect_exit(KILLED)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_jailed_machine_outlives_its_handler(files, jailed, number):
    served = files.serve()
    (warden,) = procfs.descendants(served.process.pid)
    first, *others = [served.machine(jailed, "shake", f"until={name}") for name in "abc"]
    served.process.wait_for("serving", lambda: served.process.output().count("serving") == 3)
    files.lab.write("a", "")
    first.expect_exit()
    # What is left is its socket, and a descriptor for each machine that lives.
    served.process.wait_for("forgetting one", lambda: len(os.listdir(f"/proc/{warden}/fd")) == 3)
    os.killpg(served.process.pid, number)
    for machine in others:
        machine.expect_exit(KILLED)


def test_a_jailed_machine_is_hung_up_on_if_the_warden_is_killed_too(files, jailed):
    served = files.serve()
    machine = served.machine(jailed, "handle-hangup", "shake", "until=never")
    served.process.wait_for_output("serving process")
    (warden,) = procfs.descendants(served.process.pid)
    os.kill(warden, signal.SIGKILL)
    served.process.terminate(signal.SIGKILL)
    machine.expect_exit(HUNG_UP)


def test_recorded_pages_come_unasked_unless_they_were_removed(files):
    layer, memory = files.layer(files.packed, files.memory, 5)
    order = write_offsets(files.lab, random.Random(3).sample(range(0, SIZE, PAGE), 3000))
    recorder = files.serve("--record")
    recorder.machine("shake", f"touch={order}").expect_exit()
    recorder.process.wait_for_output("recorded 3000 pages")
    assert files.inspect(files.packed)["recordedPages"] == 3000
    for served in (recorder, files.serve()):
        served.machine("shake", f"await={order}", f"compare={files.memory}").expect_exit()
        served.machine("shake", f"remove={order}", f"compare={files.memory}").expect_exit()
    assert "Replayed 3000 pages" in files.vm("bench", files.packed)
    files.assert_unpacks(layer, memory)

    flip(files.packed, -1)
    assert "recording is damaged" in files.vm("verify", files.packed, status=1)
    files.serve().machine("shake", f"compare={files.memory}").expect_exit()


def test_layers_cost_what_they_change_and_move_with_their_parents(files):
    first, memory = files.layer(files.packed, files.memory, 1)
    second, memory = files.layer(first, memory, 2)
    assert second.stat().st_size < 90 * 2 * PAGE + 40_000
    assert files.inspect(second)["inherited"]["memory"] >= SIZE - 90 * 2 * PAGE

    moved = files.lab.new_folder("moved")
    base, first, second = (path.rename(moved / path.name) for path in (files.packed, first, second))
    files.assert_unpacks(second, memory)
    files.serve(packed=second).machine("shake", f"compare={memory}").expect_exit()

    files.vm("pack", memory, base)
    assert f"{base} has changed" in files.vm("serve", second, "--socket=s", status=1)
    base.unlink()
    assert f"cannot open {base}" in files.vm("verify", second, status=1)
    short = files.file("short", bytes(PAGE))
    assert "has 4096 bytes" in files.vm(
        "pack", "--parent", files.pack(memory), short, "out", status=1
    )


def test_diffs_that_were_merged_in_one_file_are_one_layer_over_the_first_parent(files):
    diff, memory = files.diff(files.memory, 1)
    files.assert_unpacks(files.pack(diff, "--parent", files.packed), memory)
    diff, memory = files.diff(memory, 2, into=diff)
    files.assert_unpacks(files.pack(diff, "--parent", files.packed), memory)


@pytest.mark.parametrize(
    "filling",
    ['cp --sparse=never "$0" copy && mv copy "$0"', f'fallocate --length {SIZE} "$0"'],
    ids=["copy", "fallocate"],
)
def test_a_diff_whose_holes_were_filled_is_refused(files, filling):
    diff, _ = files.diff(files.memory, 1)
    files.lab.run(["sh", "-c", filling, diff])
    layer = files.lab.new_path("layer")
    assert "has no holes" in files.vm("pack", "--parent", files.packed, diff, layer, status=1)
    assert not layer.exists()


def test_the_sample_of_a_recorded_layer_opens_whole(files):
    """The files in formats/ are never changed: a new version adds its own."""
    layer = files.lab.copy_in(Path(__file__).with_name("formats")) / "layer"
    assert files.inspect(layer)["recordedPages"] == 3
    files.vm("unpack", layer, result := files.lab.new_path("unpacked"))
    expected = "0f9c4902a2bd0ca539827f2e4fd00b7459536d87dd0b3b036bb335794a2a7ac2"
    assert hashlib.sha256(result.read_bytes()).hexdigest() == expected


@pytest.mark.skipif(not is_root(), reason="needs root for a pid namespace")
def test_a_monitor_in_another_namespace_is_served_after_it_has_closed_its_connection(files):
    served = files.serve(under=["unshare", "--map-current-user", "--pid", "--fork"])
    machine = served.machine("shake", "close", "until=go", f"compare={files.memory}")
    files.lab.run(["sh", "-c", "sleep 2; touch go"])
    machine.expect_exit()
    served.process.wait_for_output("process 0 has ended")

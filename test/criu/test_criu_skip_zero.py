# SPDX-License-Identifier: GPL-2.0-only
"""--skip-zero, and the restore of sparse images."""

import os
import re
import socket

import pytest
from criu_lab import PAGE, TIMEOUT, ZEROS, Failed

RUN = 256


class Stripes:
    """Runs of data and of zeros in turn. All were written, so all are dumped."""

    ZERO_PAGES = 2 * RUN

    def __init__(self, process, kind="private", *path):
        self.region = process.map(4 * RUN, kind, *path)
        self.runs = {self.region[i * RUN :][:RUN]: s for i, s in enumerate([1, ZEROS, 2, ZEROS])}
        for run, seed in self.runs.items():
            process.fill(run, seed)

    def intact_in(self, process):
        return all(process.holds(run, seed) for run, seed in self.runs.items())


def test_zero_pages_become_holes_and_the_layout_stays(lab):
    process = lab.start()
    stripes = Stripes(process)

    plain = lab.dump(process, "--leave-running")
    sparse = lab.dump(process, "--skip-zero")

    assert plain.holes == 0
    assert sparse.holes >= Stripes.ZERO_PAGES
    assert sparse.pages == plain.pages
    assert stripes.intact_in(lab.restore(sparse))


def test_one_byte_anywhere_keeps_a_page(user):
    process = user.start()
    offsets = [0, 1, 7, 8, 63, 64, PAGE // 2, PAGE - 2, PAGE - 1]
    region = process.map(2 * len(offsets), seed=ZEROS)
    addresses = [region.start + 2 * i * PAGE + offset for i, offset in enumerate(offsets)]
    for address in addresses:
        process.poke(address, 1)

    process = user.cycle(process, "--skip-zero")

    assert process.resident(region) == len(offsets)
    assert all(process.peek(address) == 1 for address in addresses)


def test_zeros_after_a_long_run_of_data_become_holes(user):
    process = user.start()
    region = process.map(8192, seed=ZEROS)
    process.fill(region[:3000], 1)
    process.fill(region[3001:6000], 2)
    last = region.start + 3001 * PAGE - 1

    before = user.dump(process, "--skip-zero", "--leave-running")
    process.poke(last, 1)
    after = user.dump(process, "--skip-zero")

    assert before.holes == after.holes + 1
    assert after.holes >= 8192 - 6000
    assert user.restore(after).peek(last) == 1


def test_page_of_one_repeated_byte_is_kept(user):
    process = user.start()
    region = process.map(1, "file", user.file(b"\x01" * PAGE))
    process.poke(region.start, 1)
    image = user.dump(process, "--skip-zero")
    assert b"\x01" * PAGE in image.page_files[0].read_bytes()


@pytest.mark.parametrize("data_pages", [0, 1])
def test_file_that_ends_in_a_hole_has_its_full_length(root, data_pages):
    # Shared memory has a pages file to itself, so nothing follows its zeros.
    process = root.start()
    region = process.map(RUN, "shared", seed=ZEROS)
    process.fill(region[:data_pages], 1)

    image = root.dump(process, "--skip-zero")

    assert RUN * PAGE in [file.stat().st_size for file in image.page_files]
    process = root.restore(image, criu="criu-stock")
    assert process.holds(region[:data_pages], 1)
    assert process.holds(region[data_pages:], ZEROS)


def test_statistics_count_the_holes(lab):
    process = lab.start()
    Stripes(process)

    plain = lab.dump(process, "--display-stats", "--leave-running")
    sparse = lab.dump(process, "--display-stats", "--skip-zero")

    assert "Zero pages" not in plain.output
    assert int(re.search(r"Zero pages skipped: (\d+)", sparse.output)[1]) == sparse.holes


def test_config_file(user):
    process = user.start()
    Stripes(process)
    config = "--config", user.file("skip-zero\n")

    assert user.dump(process, *config, "--no-skip-zero", "--leave-running").holes == 0
    assert user.dump(process, *config).holes >= Stripes.ZERO_PAGES


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(fields):
    """Encodes protobuf. The keys are the field numbers of images/rpc.proto."""
    return b"".join(
        varint(key << 3) + varint(value)
        if isinstance(value, int)
        else varint(key << 3 | 2) + varint(len(value)) + value
        for key, value in fields.items()
    )


def test_rpc(root):
    dump, images_dir_fd, pid, skip_zero = 1, 1, 2, 1000
    process = root.start()
    stripes = Stripes(process)
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)

    with ours, theirs, root.dumping(process) as image:
        command = [root.programs / "criu", "swrk", theirs.fileno()]
        root.spawn(command, pass_fds=[theirs.fileno()])
        folder = os.open(image.folder, os.O_DIRECTORY)
        options = message({images_dir_fd: folder, pid: process.pid, skip_zero: True})
        ours.settimeout(TIMEOUT)
        ours.send(message({1: dump, 2: options}))
        response = ours.recv(4096)
        os.close(folder)
        assert response.startswith(message({1: dump, 2: True}))

    assert image.holes >= Stripes.ZERO_PAGES
    assert stripes.intact_in(root.restore(image))


def test_unpatched_criu_restores_the_image(root):
    process = root.start()
    all_stripes = [Stripes(process, kind) for kind in ("private", "shared", "memfd")]

    process = root.restore(root.dump(process, "--skip-zero"), criu="criu-stock")

    assert all(stripes.intact_in(process) for stripes in all_stripes)


@pytest.mark.parametrize("policy", ["copy", "map"])
def test_zeroed_page_of_a_private_file_mapping(lab, policy):
    process = lab.start()
    stripes = Stripes(process, "file", lab.file(b"\xff" * 4 * RUN * PAGE))

    process = lab.cycle(process, "--skip-zero", lab.ranges({stripes.region: policy}))

    assert stripes.intact_in(process)


@pytest.mark.parametrize("kind", ["private", "file"])
def test_parent_and_child_each_zero_what_the_other_keeps(root, kind):
    parent = root.start()
    region = parent.map(2 * RUN, kind, root.file(b"\xff" * 2 * RUN * PAGE))
    first, second = region[:RUN], region[RUN:]
    parent.fill(first, 1)
    parent.fill(second, 2)
    parent.fork().fill(first, ZEROS)
    parent.fill(second, ZEROS)

    image = root.dump(parent, "--skip-zero")
    parent = root.restore(image)

    assert image.holes >= 2 * RUN
    assert parent.holds(first, 1) and parent.holds(second, ZEROS)
    assert parent.child.holds(first, ZEROS) and parent.child.holds(second, 2)


@pytest.mark.parametrize("kind", ["shared", "memfd"])
def test_memory_that_a_tree_shares_stays_shared(root, kind):
    parent = root.start()
    stripes = Stripes(parent, kind)
    parent.fork()

    parent = root.cycle(parent, "--skip-zero")

    assert stripes.intact_in(parent.child)
    parent.child.fill(stripes.region, 3)
    assert parent.holds(stripes.region, 3)


@pytest.mark.parametrize("kind", ["private", "shared", "memfd"])
def test_restore_leaves_holes_unallocated(lab, kind):
    process = lab.start()
    stripes = Stripes(process, kind)

    process = lab.cycle(process, "--skip-zero")

    assert process.resident(stripes.region) == stripes.region.pages - Stripes.ZERO_PAGES
    assert stripes.intact_in(process)


def test_restore_leaves_holes_unallocated_in_a_parent_process(root):
    parent = root.start()
    stripes = Stripes(parent)
    parent.fork()

    parent = root.cycle(parent, "--skip-zero")

    assert parent.resident(stripes.region) == stripes.region.pages - Stripes.ZERO_PAGES
    assert stripes.intact_in(parent) and stripes.intact_in(parent.child)


@pytest.mark.parametrize("policy", ["copy", "map"])
def test_image_whose_holes_were_filled(user, policy):
    process = user.start()
    stripes = Stripes(process)
    image = user.dump(process, "--skip-zero")
    for file in image.page_files:
        file.write_bytes(file.read_bytes())

    assert image.holes == 0
    assert stripes.intact_in(user.restore(image, user.ranges({stripes.region: policy})))


@pytest.mark.parametrize("policy", ["copy", "map"])
@pytest.mark.parametrize("share_left", [0, 0.5, 0.9999])
def test_truncated_image_fails(lab, policy, share_left):
    process = lab.start()
    stripes = Stripes(process)
    image = lab.dump(process, "--skip-zero")
    os.truncate(image.page_files[0], int(image.pages * PAGE * share_left))

    with pytest.raises(Failed, match="truncated|Can't read"):
        lab.restore(image, lab.ranges({stripes.region: policy}))


@pytest.mark.parametrize("kind", ["private", "shared"])
def test_truncated_image_of_a_tree_fails(root, kind):
    parent = root.start()
    Stripes(parent, kind)
    parent.fork()
    image = root.dump(parent, "--skip-zero")
    os.truncate(max(image.page_files, key=lambda file: file.stat().st_size), RUN * PAGE)

    with pytest.raises(Failed, match="truncated|Can't read"):
        root.restore(image)


@pytest.mark.parametrize("mode", ["splice", "read"])
@pytest.mark.parametrize("dedup", ["never", "automatic", "afterwards"])
def test_pre_dump_and_parent_image(root, mode, dedup):
    root.require("mem_dirty_track")
    process = root.start()
    kept, changed = Stripes(process), Stripes(process)
    parent = root.dump(process, "--skip-zero", f"--pre-dump-mode={mode}", action="pre-dump")
    assert parent.holes >= 2 * Stripes.ZERO_PAGES
    changed.runs = {run: ZEROS if seed else 3 for run, seed in changed.runs.items()}
    for run, seed in changed.runs.items():
        process.fill(run, seed)

    options = ["--skip-zero", "--track-mem", f"--prev-images-dir=../{parent.folder.name}"]
    image = root.dump(process, *options, *["--auto-dedup"] * (dedup == "automatic"))
    if dedup == "afterwards":
        root.run(root.command("dedup", image))

    process = root.restore(image)
    assert kept.intact_in(process) and changed.intact_in(process)


@pytest.mark.parametrize("dedup", ["automatic", "afterwards"])
def test_dedup_of_a_full_parent_image(root, dedup):
    # This needs no tracking of dirty pages: the second image supersedes all of the first.
    process = root.start()
    stripes = Stripes(process)
    parent = root.dump(process, "--skip-zero", "--leave-running")
    process.fill(stripes.region[:RUN], ZEROS)
    stripes.runs[stripes.region[:RUN]] = ZEROS

    image = root.dump(process, "--skip-zero")
    (image.folder / "parent").symlink_to(parent.folder)
    if dedup == "afterwards":
        root.run(root.command("dedup", image))
        assert parent.holes >= stripes.region.pages

    process = root.restore(image, *["--auto-dedup"] * (dedup == "automatic"))
    assert stripes.intact_in(process)
    if dedup == "automatic":
        assert image.holes >= stripes.region.pages


def test_page_server(root):
    process = root.start()
    all_stripes = [Stripes(process, kind) for kind in ("private", "shared")]
    image = root.new_image()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        client = socket.socket()
        # Segments of an odd size make the server write pieces of pages.
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1001)
        client.connect(listener.getsockname())
        accepted = listener.accept()[0]

    with client, accepted:
        options = "--skip-zero", f"--ps-socket={accepted.fileno()}"
        command = root.command("page-server", image, *options)
        server = root.spawn(command, pass_fds=[accepted.fileno()])
        options = "--page-server", f"--ps-socket={client.fileno()}"
        root.dump(process, *options, image=image, pass_fds=[client.fileno()])

    assert server.wait(TIMEOUT) == 0
    assert image.holes >= 2 * Stripes.ZERO_PAGES
    process = root.restore(image)
    assert all(stripes.intact_in(process) for stripes in all_stripes)


def test_lazy_pages_of_zeros_take_no_memory(root):
    root.require("uffd-noncoop")
    process = root.start()
    stripes = Stripes(process)
    image = root.dump(process, "--skip-zero")

    daemon = root.serve("lazy-pages", image)
    process = root.restore(image, "--lazy-pages")

    assert stripes.intact_in(process)
    assert daemon.wait(TIMEOUT) == 0
    data_pages = stripes.region.pages - Stripes.ZERO_PAGES
    assert process.pages_counted_as("Anonymous", stripes.region) == data_pages


def test_stream_is_refused(user):
    process = user.start()
    image = user.new_image()
    address = image.folder / "streamer-capture.sock"
    # CRIU connects to the streamer before it checks its options.
    with socket.create_server(str(address), family=socket.AF_UNIX):
        address.chmod(0o666)
        with pytest.raises(Failed, match="cannot be used with --stream"):
            user.dump(process, "--skip-zero", "--stream", image=image)

    assert process.own_tid() == process.pid


def test_client_of_a_page_server_is_refused(user):
    process = user.start()
    with pytest.raises(Failed, match="give --skip-zero to 'criu page-server'"):
        user.dump(process, "--skip-zero", "--page-server", "--ps-socket=0")

    assert process.own_tid() == process.pid


def test_zeros_after_a_long_run_of_data_take_no_room(root):
    process = root.start()
    region = process.map(8192, seed=1)
    process.fill(region[3000:3100], ZEROS)
    process.fill(region[7000:], ZEROS)

    image = root.dump(process, "--skip-zero")

    # SEEK_HOLE would also take blocks that are reserved, and not written, for holes.
    allocated = sum(file.stat().st_blocks * 512 for file in image.page_files) // PAGE
    assert image.pages - allocated >= 1200
    assert root.restore(image).holds(region[7000:], ZEROS)

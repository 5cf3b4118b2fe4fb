# SPDX-License-Identifier: GPL-2.0-only
"""--new-pids with the engine's restorer, and --keep-fd."""

import contextlib
import fcntl
import os
import re
import signal
import socket
from pathlib import Path

import pytest
from criu_lab import TIMEOUT, Failed


def status(pid, field):
    return re.search(rf"^{field}:\s*(.*)", Path(f"/proc/{pid}/status").read_text(), re.M)[1]


def test_the_restorer_becomes_the_process_and_needs_no_capability(user):
    original = user.start()
    region = original.map(16, seed=1)

    image = user.dump(original)
    copy = user.restore(image)

    assert copy.pid == copy.process.pid != original.pid
    assert int(status(copy.pid, "CapEff"), 16) == 0
    assert copy.holds(region, 1)
    assert sorted(copy.descriptors()) == [0, 1, 2]
    assert image.output + copy.log.read_text() == ""


def test_caller_gets_the_exit_status_and_can_send_signals(user):
    image = user.dump(user.start())
    exiting, killed = user.restore(image), user.restore(image)

    exiting.process.stdin.write(b"quit 42\n")
    killed.process.terminate()

    assert exiting.process.wait(TIMEOUT) == 42
    assert killed.process.wait(TIMEOUT) == -signal.SIGTERM


def test_copies_run_at_once_beside_the_original(user):
    original = user.start()
    region = original.map(64, seed=1)
    thread = original.start_thread()
    image = user.dump(original, "--leave-running")

    everyone = [original, *(user.restore(image) for _ in range(3))]

    for seed, process in enumerate(everyone, 2):
        assert process.holds(region, 1)
        process.fill(region, seed)
    assert all(process.holds(region, seed) for seed, process in enumerate(everyone, 2))
    assert len({process.thread_id(thread) for process in everyone}) == 4


def test_threads_can_be_signalled_and_joined(user):
    process = user.start()
    threads = [process.start_thread() for _ in range(6)]

    process = user.cycle(process)

    for thread in threads:
        assert process.signal_thread(thread) == process.thread_id(thread)
        assert process.join_thread(thread) == 0
    assert process.thread_id(process.start_thread()) != process.pid


def test_memfd_and_its_mapping_stay_one(user):
    process = user.start()
    region = process.map(4, "memfd", seed=1)

    process = user.cycle(process)

    process.poke(region.start, 9)
    assert process.peek_memfd(0) == 9


def test_restored_process_can_fork(user):
    process = user.start()
    region = process.map(4, seed=1)
    assert user.cycle(process).fork().holds(region, 1)


def test_nothing_piles_up_over_generations(user):
    process = user.start()
    thread = process.start_thread()
    process.thread_id(thread)
    sizes = []
    for _ in range(5):
        process = user.cycle(process)
        sizes.append(sum(mapping.end - mapping.start for mapping in process.mappings()))
        assert process.signal_thread(thread) == process.thread_id(thread)

    assert sizes[-1] == sizes[1]


def test_dump_refuses_a_process_tree(user):
    process = user.start()
    child = process.fork()

    with pytest.raises(Failed, match=f"child process {process.children[0]} .* is running"):
        user.dump(process)

    assert child.own_tid() == process.children[0]


@pytest.mark.parametrize("option", ["--tcp-established", "--lazy-pages"])
def test_conflicting_option_is_refused(user, option):
    with pytest.raises(Failed, match=f"--new-pids cannot be used with .*{option}"):
        user.dump(user.start(), option)


def test_restore_forks_nothing(user):
    # The kernel sums the page faults of the children that a process has waited for.
    process = user.cycle(user.start())
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    faults_of_children = int(fields[8])

    assert faults_of_children == 0
    assert Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text() == ""


@contextlib.contextmanager
def descriptor(source, lowest=100):
    number = fcntl.fcntl(source, fcntl.F_DUPFD_CLOEXEC, lowest)
    try:
        yield number
    finally:
        os.close(number)


def test_kept_descriptor_is_the_callers_and_stays_in_its_epoll_set(lab):
    # Neither end of an established connection could be dumped.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        client = socket.create_connection(listener.getsockname())
        with client, descriptor(client) as fd:
            process = lab.start(pass_fds=[fd])
            process.watch(fd)
            image = lab.dump(process, f"--keep-fd={fd}")

    ours, theirs = socket.socketpair()
    with ours, theirs, descriptor(theirs, fd):
        process = lab.restore(image, f"--keep-fd={fd}", pass_fds=[fd])
        ours.send(b"\x05")

        assert process.await_readable() == fd
        assert process.read_byte(fd) == 5


def test_children_do_not_get_a_kept_descriptor(root):
    with open(os.devnull) as null, descriptor(null) as fd:
        process = root.start(pass_fds=[fd])
        process.fork()
        image = root.dump(process, f"--keep-fd={fd}")
        restored = root.restore(image, f"--keep-fd={fd}", pass_fds=[fd])

    assert fd in restored.descriptors()
    assert not Path(f"/proc/{process.children[0]}/fd/{fd}").exists()


def test_kept_descriptor_that_the_caller_lacks_is_not_one_of_crius(root):
    image = root.dump(root.start())
    try:
        process = root.restore(image, *(f"--keep-fd={fd}" for fd in range(3, 10)))
    except Failed as refusal:
        assert "--keep-fd" in str(refusal)
    else:
        assert {fd: name for fd, name in process.descriptors().items() if fd > 2} == {}


@pytest.mark.parametrize("value", ["-1", "x", "3x", ""])
def test_keep_fd_takes_only_numbers(user, value):
    with pytest.raises(Failed, match="--keep-fd takes a descriptor's number"):
        user.dump(user.start(), f"--keep-fd={value}")

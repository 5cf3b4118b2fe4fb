# SPDX-License-Identifier: GPL-2.0-only
"""What the engine's plan carries of a process, and what it refuses."""

import errno
import fcntl
import os
import resource
import signal
import time

import pytest
from criu_lab import Failed

SAME_ADDRESSES = ["setarch", "--addr-no-randomize"]


def test_pipes_keep_their_content_and_both_ends(user):
    process = user.start()
    reader = process.make_pipe(5)

    copy = user.cycle(process)

    assert copy.write_byte(reader + 1, 6) == 1
    assert [copy.read_byte(reader), copy.read_byte(reader)] == [5, 6]


def test_a_named_pipe_keeps_its_content(user):
    path = user.folder / "fifo"
    os.mkfifo(path)
    path.chmod(0o666)
    process = user.start()
    fd = process.open_file(path)
    process.write_byte(fd, 4)

    assert user.cycle(process).read_byte(fd) == 4


def test_counters_keep_their_counts_flags_and_epoll_set(user):
    process = user.start()
    event, timer = process.make_eventfd(3), process.make_timerfd(0)
    process.watch(event)

    copy = user.cycle(process)

    assert copy.await_readable() == event
    assert [copy.read_count(event), copy.read_count(event)] == [3, -errno.EAGAIN]
    assert copy.read_count(timer) == 1


def test_an_eventfd_stays_a_semaphore(lab):
    process = lab.start()
    event = process.make_eventfd(2, os.EFD_SEMAPHORE)

    copy = lab.cycle(process)

    assert [copy.read_count(event) for _ in range(3)] == [1, 1, -errno.EAGAIN]


def test_an_eventfd_keeps_a_count_of_more_than_32_bits(lab):
    process = lab.start()
    event = process.make_eventfd(1 << 40)

    assert lab.cycle(process).read_count(event) == 1 << 40


def test_a_timerfd_with_an_unread_tick_goes_on_repeating(lab):
    process = lab.start()
    timer = process.make_timerfd(1)

    copy = lab.cycle(process)

    assert all(copy.read_count(timer) > 0 for _ in range(3))


def test_a_timerfd_that_was_stopped_stays_stopped(lab):
    process = lab.start()
    timer = process.make_dated_timerfd(0, 1)

    copy = lab.cycle(process)

    time.sleep(0.05)
    assert copy.read_count(timer) == -errno.EAGAIN


def test_a_profiling_timer_that_was_stopped_stays_stopped(user):
    process = user.start()
    process.stop_profiling()
    assert not user.cycle(process).is_profiling()


def test_a_memfd_that_is_sealed_and_mapped_stays_both(user):
    process = user.start()
    address = process.map_sealed_memfd(7)

    copy = user.cycle(process)

    assert [copy.peek(address), copy.peek_memfd(0)] == [7, 7]
    assert copy.memfd_seals() == fcntl.F_SEAL_WRITE


def test_duplicates_share_one_offset(user):
    process = user.start()
    first = process.open_file(user.file(b"\1\2\3"))
    second = process.duplicate(first)
    process.read_byte(first)

    copy = user.cycle(process)

    assert [copy.read_byte(second), copy.read_byte(first)] == [2, 3]


def test_signals_stay_blocked_and_pending(user):
    process = user.start()
    fd = process.queue_signals(100)

    copy = user.cycle(process)

    assert [copy.read_signal(fd), copy.read_signal(fd)] == [signal.SIGUSR2, signal.SIGRTMIN + 100]


def test_timers_keep_their_ids_and_time(user):
    process = user.start()
    process.create_timer(1000)
    assert 900 < user.cycle(process).timers_left() <= 1000


def test_a_thread_that_computes_keeps_its_registers(user):
    process = user.start()
    process.start_counting()
    for _ in range(3):
        assert process.counts_right()
        process = user.cycle(process)
    assert process.counts_right()


def test_shared_memory_is_shared_with_a_child(user):
    process = user.start()
    region = process.map(4, "shared", seed=1)

    copy = user.cycle(process)

    assert copy.holds(region, 1)
    copy.fork().fill(region, 2)
    assert copy.holds(region, 2)


def test_the_restorer_may_lie_where_the_process_did(user):
    process = user.start(wrapper=SAME_ADDRESSES)
    region = process.map(64, seed=1)
    thread = process.start_thread()

    copy = user.restore(user.dump(process), wrapper=SAME_ADDRESSES)

    assert copy.holds(region, 1)
    assert copy.signal_thread(thread) == copy.thread_id(thread)


def test_a_socket_is_refused_by_its_number(user):
    process = user.start()
    process.listen_tcp(4)
    with pytest.raises(Failed, match="descriptor 3 is of a kind that no image can hold"):
        user.cycle(process)


def test_a_missing_file_is_named(user):
    process = user.start()
    file = user.file("mapped")
    process.map(1, "file", file)
    image = user.dump(process)
    file.unlink()
    with pytest.raises(Failed, match=f"it needs {file}, which is missing"):
        user.restore(image)


def test_a_failure_after_the_restorer_is_gone_is_explained(user):
    process = user.start()
    process.start_thread()
    image = user.dump(process)
    with pytest.raises(Failed, match="its threads cannot all be created"):
        user.restore(image, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NPROC, (1, 1)))

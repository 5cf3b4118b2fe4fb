# SPDX-License-Identifier: GPL-2.0-only
"""With no option, a copy treats files as a normal start would, or is refused."""

import os
import signal

import pytest

from thawlab import web
from thawlab.crac import CHECKPOINTED
from thawlab.lab import is_root


def test_no_two_copies_hand_out_one_number_of_a_journal(lab, site):
    journal = lab.write("orders.log", "")
    site.save(f"journal,{journal}")
    first = site.restore()
    assert first("next") == "1"
    first.process.terminate()
    assert f"{journal} has changed" in site.refusal()
    assert journal.read_text() == "1\n"


def test_a_file_that_is_being_read_must_be_unchanged_unless_a_rule_allows_it(lab, site):
    table = lab.write("table", "one two ")
    site.save(f"open,{table}", "read")
    assert site.restore()("read") == "two "
    table.write_text("ONE TWO ")
    assert f"{table} has changed" in site.refusal()

    rules = lab.write("rules", f"type: file\npath: {table}\naction: reopen\n")
    site.save(f"open,{table}", "read", options=[f"-Djdk.crac.resource-policies={rules}"])
    table.write_text("one new ")
    assert site.restore()("read") == "new "


def work_in_scratch(copy, name):
    assert (copy("list"), copy("get,kept"), copy("written")) == ("kept mapped", "start", "start ?")
    copy(f"put,kept,{name}")
    copy(f"put,{name},{name}")
    copy(f"write,{name}")


def assert_has_only_its_own(copy, name):
    assert copy("list") == " ".join(sorted(["kept", "mapped", name]))
    assert copy("get,kept") == copy("cat,kept") == name
    assert copy("written") == f"start{name} {name[0]}"
    assert len(set(copy("paths").split())) == 1


def test_each_copy_has_its_temporary_files_as_the_checkpoint_left_them(lab, site):
    site.save("scratch")
    copies = {name: site.restore() for name in ("first", "second", "third")}
    for name, copy in copies.items():
        work_in_scratch(copy, name)
    copies["third"]("remove,third")
    copies["third"]("put,third,again")
    for name, copy in copies.items():
        assert_has_only_its_own(copy, name)

    copies["second"].process.terminate()
    copies["third"].process.terminate(signal.SIGKILL)
    work_in_scratch(site.restore(), "fourth")
    copies["first"].process.terminate(signal.SIGKILL)
    later = site.restore()
    work_in_scratch(later, "later")
    assert_has_only_its_own(later, "later")
    # A normal start would have left these too.
    left = sorted(file.read_text() for file in lab.temporary.glob(".crac-left-*/*/kept"))
    assert left == ["first", "second", "third"]


def test_copies_that_write_nothing_do_not_fill_the_temporary_directory(lab, site):
    site.save("scratch").restore()
    for number in (signal.SIGTERM, signal.SIGKILL, signal.SIGTERM):
        site.restore().process.terminate(number)
    assert len(list(lab.temporary.glob(".crac-*"))) == 1


def test_a_restore_that_is_refused_leaves_the_temporary_files_as_they_are(lab, site):
    journal = lab.write("orders", "")
    copy = site.save("scratch", f"journal,{journal}").restore()
    copy("put,segment,data")
    copy("next")
    copy.process.terminate()
    assert f"{journal} has changed" in site.refusal()
    assert [file.read_text() for file in lab.temporary.glob("clerk*/segment")] == ["data"]


def test_a_clone_does_not_write_into_the_files_of_its_original(site):
    original = site.start("scratch")
    clone = site.clone(original)
    work_in_scratch(clone, "clone")
    work_in_scratch(original, "original")
    grandchild = site.clone(clone)
    for jvm, name in ((clone, "clone"), (original, "original"), (grandchild, "clone")):
        assert_has_only_its_own(jvm, name)
    grandchild("put,kept,grandchild")
    assert clone("get,kept") == "clone"


def test_the_image_of_a_copy_that_was_not_alone_has_that_copys_files(lab, site):
    site.save("scratch")
    first, again = site.restore(), lab.new_path("again")
    second = site.restore(f"-XX:CRaCCheckpointTo={again}")
    work_in_scratch(first, "first")
    work_in_scratch(second, "second")
    site.checkpoint(second)
    second.process.expect_exit(CHECKPOINTED)
    site.image = again
    for _ in range(2):
        assert_has_only_its_own(site.restore(), "second")
    assert_has_only_its_own(first, "first")


def test_a_servers_own_temporary_directory_counts_too(lab, site):
    lab.run(["mkdir", "-p", "standalone/tmp/vfs"])
    site.save(f"scratch,{lab.folder}/standalone/tmp/vfs")
    lab.run(["rm", "-r", "standalone/tmp/vfs"])
    for name, copy in (("first", site.restore()), ("second", site.restore())):
        work_in_scratch(copy, name)


@pytest.mark.parametrize("order", ["native-open", "child-writes"])
def test_files_that_the_class_library_cannot_lead_to_serve_one_copy_at_a_time(site, order):
    site.save("scratch", order)
    first = site.restore()
    first("put,kept,first")
    assert "native code writes there" in site.refusal()
    first.process.terminate(signal.SIGKILL)
    assert site.restore()("get,kept") == "start"


@pytest.mark.skipif(not is_root(), reason="acting as another user needs root")
def test_a_strangers_file_in_a_directory_of_the_group_is_refused(lab, site):
    lab.temporary.chmod(0o770)
    lab.run(["mkdir", shared := lab.temporary / "shared"])
    site.save(f"scratch,{shared}")
    os.chown(shared, 54321, -1)
    shared.chmod(0o777)
    assert f"{shared} belongs to another user" in site.refusal()


def state_of(folder):
    def describe(path):
        if path.is_symlink():
            return path.readlink()
        return path.stat().st_mode, path.is_file() and (path.read_text(), int(path.stat().st_mtime))

    return {path: describe(path) for path in folder.rglob("*")}


def test_the_copies_of_a_build_leave_every_file_as_the_checkpoint_had_it(lab, site):
    script = "mkdir -p work/moved/below work/war; cd work; echo text | tee written war/page "
    lab.run(
        ["sh", "-c", f"{script} moved/below/file; ln -s written link; touch -d 2001-01-01 war/*"]
    )
    work = lab.folder / "work"
    before = state_of(work)
    assert "Training" in site.build(f"clean-at-exit,{work}/war", url=f"change,{work}")
    assert state_of(work) == before

    url = f"http://127.0.0.1:{site.port}/?change,{work}"
    site.jcrac("train", "--", "curl", "--fail", "--silent", url)
    assert state_of(work) == before
    assert [path.name for path in site.image.glob(".*")] == []


def test_a_training_that_is_interrupted_puts_the_files_back(lab, site):
    lab.run(["sh", "-c", "mkdir -p work/moved; echo text > work/written; ln -s written work/link"])
    work = lab.folder / "work"
    before = state_of(work)
    script = f"curl --silent 'http://{web.HOST}:{site.port}/?change,{work}'; touch asked; sleep 600"
    train = lab.start([lab.tool("jcrac"), "train", site.save().image, "--", "sh", "-c", script])
    train.wait_for("asking", (lab.folder / "asked").exists)
    assert state_of(work) != before
    train.terminate(signal.SIGINT)
    assert state_of(work) == before


def test_a_training_takes_back_nothing_that_another_process_writes(lab, site):
    lab.run(["sh", "-c", "mkdir -p work/moved; echo text > work/written; ln -s written work/link"])
    service = lab.start(["sh", "-c", "exec 3>> work/written; echo OPEN; exec sleep 600"])
    service.wait_for_output("OPEN")
    url = f"http://{web.HOST}:{site.port}/?change,{lab.folder}/work"
    output = site.save().jcrac("train", "--", "curl", "--fail", "--silent", url, status=1)
    assert "written, which another process writes to" in output
    assert (lab.folder / "work/written").read_text() == "other"
    (kept,) = site.image.glob("crac-kept-*")
    assert f"{kept} has them" in output
    name, _, path = (kept / "journal").read_text().split("\0")[0].partition("/")
    assert (f"/{path}", (kept / name).read_text()) == (f"{lab.folder}/work/written", "text\n")


def test_each_copy_records_to_the_file_that_its_pid_names(lab, site):
    site.save(options=[f"-XX:StartFlightRecording:filename={lab.folder}/flight-%p.jfr"])
    for copy in (site.restore(), site.restore()):
        copy.process.terminate()
        recording = lab.folder / f"flight-{copy.process.pid}.jfr"
        assert "jdk.JVMInformation" in lab.run([lab.tool("jfr"), "summary", recording])


def test_so_does_the_copy_of_a_copy(lab, site):
    site.save(options=[f"-XX:StartFlightRecording:filename={lab.folder}/flight-%p.jfr"])
    clone = site.clone(site.restore())
    clone.process.terminate()
    recording = lab.folder / f"flight-{clone.process.pid}.jfr"
    assert "jdk.JVMInformation" in lab.run([lab.tool("jfr"), "summary", recording])

# SPDX-License-Identifier: GPL-2.0-only
"""Reading the results of the test suites."""

from pathlib import Path

import pytest

from thaw import jtreg, tally
from thaw.tally import Tally


def test_junit_reports(tmp_path):
    report = tmp_path / "report.xml"
    assert tally.from_junit(report) == Tally()
    report.write_text(
        "<testsuites><testsuite><testcase/><testcase><failure/></testcase>"
        "<testcase><error/></testcase><testcase><skipped/></testcase>"
        '<testcase status="notrun"/></testsuite></testsuites>'
    )
    assert str(tally.from_junit(report)) == "1 passed, 2 failed, 2 skipped"


@pytest.mark.parametrize(
    ("counted", "status", "failed"),
    [
        (Tally(passed=3), 0, 0),
        (Tally(passed=3), -11, 1),
        (Tally(), 0, 1),
        (Tally(skipped=2), 0, 1),
        (Tally(failed=2), 1, 2),
    ],
)
def test_a_suite_that_crashes_or_runs_nothing_fails(counted, status, failed):
    assert counted.checked("suite", status).failed == failed


def test_jtreg_results():
    statuses = ["Passed. Execution successful", "Passed. Skipped\\: why", "Failed. x", "Error. x"]
    assert jtreg.count([f"#\nexecStatus={status}\n" for status in statuses]) == Tally(1, 2, 1)


def test_only_warnings_about_our_tests_count():
    ours = "/t/jdk/../lib/Ours.java:3: warning: [rawtypes] found raw type"
    result = f"/t/lib/Theirs.java:9: warning: [serial] no id\n{ours}\n"
    assert jtreg.own_warnings([result, result], {Path("/t/lib/Ours.java")}) == [ours]


def test_a_skip_fails_unless_its_reason_is_listed(tmp_path):
    reasons = tmp_path / "allowed"
    reasons.write_text("# root\n\nsoft-dirty\n")
    counted = Tally(5, 1, 2, ("a: this kernel has no soft-dirty bit", "b: needs # root"))
    assert counted.allowing_only(reasons) == Tally(5, 2, 1)

# SPDX-License-Identifier: GPL-2.0-only
"""Other allocators, and a C library that is not what it seems."""

from pathlib import Path

import pytest
from platform_host import compile_c

from thawlab.crac import CHECKPOINTED

LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
ALLOCATORS = {
    "jemalloc": f"LD_PRELOAD={LIBRARIES}/libjemalloc.so.2",
    "tcmalloc": f"LD_PRELOAD={LIBRARIES}/libtcmalloc_minimal.so.4",
    "low-mmap-threshold": "MALLOC_MMAP_THRESHOLD_=8192",
}


@pytest.fixture(params=ALLOCATORS)
def allocator(request):
    variable, value = ALLOCATORS[request.param].split("=")
    if variable == "LD_PRELOAD" and not Path(value).exists():
        pytest.skip(f"{value} is not installed")
    return ["env", ALLOCATORS[request.param]]


def test_holding_the_jvm_takes_little_memory_with_any_allocator(lab, host, allocator):
    # Without the limit, a fault here would take all of the machine's memory.
    limit = ["prlimit", f"--data={1 << 30}"]
    jvm = host.start("-XX:CRaCEngine=pause", "-Duntil=never", under=[*limit, *allocator])
    jvm.wait_for("being held", lambda: host.image.exists() and any(host.image.iterdir()))
    host.restore("-XX:CRaCEngine=pause").expect_exit()
    jvm.wait_for_output("WORKS")

    status = Path(f"/proc/{jvm.pid}/status").read_text()
    peak_kib = int(status.partition("VmHWM:")[2].split()[0])
    assert peak_kib < 300 << 10


def test_copies_work_with_any_allocator(host, without, allocator):
    host.start("-XX:CRaCMayChange=LD_PRELOAD", under=allocator).expect_exit(CHECKPOINTED)
    host.assert_copies_work()
    host.assert_works(under=without("mm-map"))


def test_an_unknown_layout_of_threads_refuses_the_checkpoint(lab, host):
    library = compile_c(lab, "other_layout.c", "-shared", "-fPIC")
    refusal = host.refusal(under=["env", f"LD_PRELOAD={library}"])
    assert "cannot find where the C library" in refusal
    assert not (host.image / "crac-manifest").exists()

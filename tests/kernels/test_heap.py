import platform
import subprocess
import sys

import pytest

STEPS = """
import resource
import minitorch as torch

def step():
    return [torch.ones(1 << 18) for _ in range(100)]

step()
before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
step()
print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="It is about glibc's allocator")
def test_a_second_step_reuses_the_memory_of_the_first():
    faults = int(subprocess.run([sys.executable, "-c", STEPS], capture_output=True, check=True).stdout)
    assert faults < 250  # A hundredth of the pages.

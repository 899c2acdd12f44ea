"""Keeping freed memory, so that the next training step finds it ready.

Linux's C library gives large arrays' memory back to the system when they are freed, and then has to fault it
in again page by page. That can take a third of a small transformer's time.
"""

from __future__ import annotations

import ctypes
import os
import sys

# Arrays smaller than this come from the heap, and not straight from the system. It is the most that glibc allows.
LARGEST_REUSED = 32 << 20
# No more than this is held at the top of the heap while nothing uses it.
MOST_KEPT = 128 << 20

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """Change glibc's two limits, unless whoever runs the machine has chosen their own."""
    chosen = "MALLOC_TRIM_THRESHOLD_" in os.environ or "MALLOC_MMAP_THRESHOLD_" in os.environ
    if chosen or "glibc.malloc" in os.environ.get("GLIBC_TUNABLES", ""):
        return
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, LARGEST_REUSED)
        mallopt(_M_TRIM_THRESHOLD, MOST_KEPT)

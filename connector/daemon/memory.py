"""Giving freed memory back to the system."""

import ctypes

_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # only glibc has it


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed for that thread's heap, so a daemon's size would only ever grow."""
    if _malloc_trim:
        _malloc_trim(ctypes.c_size_t(0))

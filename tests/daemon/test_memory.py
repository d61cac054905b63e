import platform

import psutil
import pytest

from connector.daemon.memory import release_freed_memory


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc keeps freed memory in this way")
def test_memory_that_was_freed_between_living_objects_goes_back_to_the_system():
    blocks = [b"x" * size for _ in range(1000) for size in (100_000, 1000)]
    del blocks[::2]
    before = psutil.Process().memory_info().rss
    release_freed_memory()
    assert before - psutil.Process().memory_info().rss > 50_000_000

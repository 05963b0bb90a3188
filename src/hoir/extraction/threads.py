"""Sharing the cores among workers."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import cv2
from threadpoolctl import ThreadpoolController


@contextmanager
def worker_pool(workers: int) -> Iterator[ThreadPoolExecutor]:
    """Work that has not begun is dropped on leaving, so that Ctrl-C and errors act at once."""
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Keep OpenCV and BLAS from starting threads of their own, which would fight the workers."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with _thread_pools().limit(limits=1, user_api="blas"):
            yield
    finally:
        cv2.setNumThreads(threads)


_thread_pools = cache(ThreadpoolController)  # finding them takes milliseconds

"""One thread for linear algebra while anything is being fitted.

The matrices are small, and numpy and scipy each keep a pool of threads that spin while the other works, which can make
a fit ten times slower. One thread also sums in one order, so a model does not depend on the number of cores.
"""

import io
import os
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, redirect_stderr
from functools import cache, partial
from threading import Lock

from threadpoolctl import ThreadpoolController

MOST_THREADS = 4
_lock, _limit = Lock(), ExitStack()
_fits = 0  # the limit is the whole process's, so only the last fit to finish may lift it


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    global _fits
    with _lock:
        if not _fits:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _fits += 1
    try:
        yield
    finally:
        with _lock:
            _fits -= 1
            if not _fits:
                _limit.close()


@contextmanager
def thread_pool() -> Iterator[ThreadPoolExecutor]:
    """For scikit-learn's fits, each of which keeps to one thread. Threads are safe in any script or notebook."""
    from sklearn.neighbors import NearestNeighbors

    one_each = partial(ThreadpoolController().select(user_api="openmp").limit, limits=1)  # the limit is a thread's own
    pool = ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1), initializer=one_each)
    # A candidate that does not converge simply scores worse, which is all that a user needs to know of it.
    with one_thread(), one_each(), warnings.catch_warnings(record=True, action="ignore"):
        # scikit-learn counts the cores at its first search, and prints a traceback where lscpu or wmic is absent.
        with redirect_stderr(io.StringIO()):
            NearestNeighbors(n_neighbors=1, algorithm="brute").fit([[0.0]]).kneighbors([[0.0]])
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)

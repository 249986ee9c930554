"""How fitting uses the cores: whole jobs side by side, and one thread of linear algebra in each.

The matrices are small, and numpy and scipy each keep a pool of threads that spin while the other works, which can make
a fit ten times slower. One thread also sums in one order, so a model does not depend on the number of cores.
"""

import multiprocessing
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")
MOST_WORKERS = 16
_inherited: list[Callable[[], Any]] = []
_lock, _limit = Lock(), ExitStack()
_fits = 0  # the limit is the whole process's, so only the last fit to finish may lift it


def _libraries() -> ThreadpoolController:
    return _loaded_libraries("sklearn" in sys.modules, "torch" in sys.modules)


@cache
def _loaded_libraries(*_imported: bool) -> ThreadpoolController:
    """Finding them is slow, so it is done again only after an import that brings one."""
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
def started(jobs: Sequence[Callable[[], Result]], fork: bool = True) -> Iterator[Iterator[Result]]:
    """Run the jobs beside the block, which gets their results in order.

    Small fits hold the interpreter's lock, so where a process can be forked each worker is one. It inherits the jobs
    and their data, and sends back only results, which must be plain data. Elsewhere the workers are threads.
    """
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    fork = fork and cores > 1 and sys.platform == "linux" and not multiprocessing.current_process().daemon
    workers, pool = max(min(cores, len(jobs), MOST_WORKERS), 1), Executor()
    # A candidate that does not converge simply scores worse, which is all that a user needs to know of it.
    with one_thread(), warnings.catch_warnings(record=True, action="ignore"):
        try:
            if fork:
                pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _inherit, (jobs,))
                yield pool.map(_run_inherited, range(len(jobs)))
            else:
                pool = ThreadPoolExecutor(workers)
                yield pool.map(alone, jobs)
        finally:
            pool.shutdown(cancel_futures=True)


def in_parallel(jobs: Sequence[Callable[[], Result]], fork: bool = True) -> list[Result]:
    with started(jobs, fork) as results:
        return list(results)


def alone(job: Callable[[], Result]) -> Result:
    """Run a job with OpenMP on one thread too. That limit is each thread's own."""
    with _libraries().limit(limits=1, user_api="openmp"):
        return job()


def _inherit(jobs: Sequence[Callable[[], Any]]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports an interrupt, once
    _inherited[:] = jobs


def _run_inherited(position: int) -> Any:
    return alone(_inherited[position])

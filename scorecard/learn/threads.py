"""One thread for linear algebra while anything is being fitted.

The matrices are small, and numpy and scipy each keep a pool of threads that spin while the other works, which can make
a fit ten times slower. One thread also sums in one order, so a model does not depend on the number of cores.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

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

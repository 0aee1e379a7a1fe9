"""A stream of pictures for each core. Cores that share one picture wait on each other, and idle during its Python."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

import torch
from threadpoolctl import threadpool_limits

from emile.extractors.hub import DEVICE

MOST = 8  # more would only queue for the interpreter


@contextmanager
def streams() -> Iterator[Executor]:
    """Threads that divide between them the cores that PyTorch may use."""
    cores = torch.get_num_threads()
    count = 1 if DEVICE.type == "cuda" else min(cores, MOST)
    pool = ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(cores // count,))
    try:
        with threadpool_limits(1, "blas"):  # NumPy's own threads would spin between its small products
            yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)  # it is also the default for the program's later threads

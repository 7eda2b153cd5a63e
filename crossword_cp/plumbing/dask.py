"""Talking to a Dask scheduler."""

import contextlib
import logging
from collections.abc import Iterable
from concurrent.futures import CancelledError
from typing import Any

from crossword_cp.model.errors import InputError

CONNECT_SECONDS = 10
WAKE_SECONDS = 0.5


def connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: install crossword-cp with [dask]") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client: Any = distributed.Client
        return client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def worker_threads(client: Any) -> int:
    try:
        return sum(client.nthreads().values())
    except Exception as error:  # what Dask raises depends on how far its reconnecting has got
        raise InputError(
            f"the scheduler is gone ({error!r:.80}); the same command resumes"
        ) from None


def wait_for_any(client: Any, futures: Iterable[Any]) -> None:
    """For a moment at most. Whoever takes a future's result hears if it was lost."""
    import distributed

    wait: Any = distributed.wait
    with client.as_current(), contextlib.suppress(TimeoutError, CancelledError):
        wait(list(futures), WAKE_SECONDS, "FIRST_COMPLETED")

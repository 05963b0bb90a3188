"""Running work on a Dask cluster, so that it looks like a call on this machine."""

import hashlib
import pickle
import threading
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any, Generic, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from hoir.errors import InputError, InputWarning, UsageError
from hoir.networks.runtime import Network

Step = TypeVar("Step")
Result = TypeVar("Result")

_CONNECT_S, _FIRST_WORKER_S = 10, 60
_MAX_CALLS = 1024  # under way at once, each from a thread of this machine
_KEPT_PARCELS = 2

_opened: dict[str, Callable[[Any], Any]] = {}
_opening = threading.Lock()
_warned = threading.local()


@dataclass(frozen=True)
class Placed(Generic[Step, Result]):
    """Some work, wherever it runs."""

    call: Callable[[Step], Result]
    width: int  # so many calls at once keep its workers busy


@contextmanager
def on_cluster(
    address: str, work: Callable[[Step], Result], networks: Collection[Network] = ()
) -> Iterator[Placed[Step, Result]]:
    """`work` is sent once, and its networks share each worker's threads.

    Dask runs a step again if its worker dies. Errors and warnings come back as if they arose here.
    """
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise UsageError(
            'a cluster needs Dask; in hoir\'s checkout, run pip install ".[cluster]"'
        ) from error
    parcel = pickle.dumps((work, list(networks)))
    name = version("hoir"), hashlib.sha256(parcel).hexdigest()
    try:
        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers there") from error
    with client:
        try:
            client.wait_for_workers(1, _FIRST_WORKER_S)
        except TimeoutError as error:
            raise InputError(f"{address}: its scheduler has no workers") from error
        with warnings.catch_warnings(action="ignore"):  # Dask would rather have it scattered
            # As a task, unlike scattered data, it outlives the workers that hold it.
            sent = client.submit(bytes, parcel, key=f"parcel-{name[1]}")

        def call(step: Step) -> Result:
            try:
                result, messages = client.submit(
                    _run, name, sent, _Whole(step), pure=False
                ).result()
            except KilledWorker as error:
                raise InputError(
                    f"{address}: every worker that tried one step died; they may lack memory"
                ) from error
            for message in messages:
                warnings.warn(message, InputWarning, stacklevel=1)
            return result

        yield Placed(call, min(2 * sum(client.nthreads().values()), _MAX_CALLS))


class _Whole:
    """Keeps Dask from looking inside a step."""

    def __init__(self, step: object) -> None:
        self.step = step


def _run(name: tuple[str, str], parcel: bytes, whole: _Whole) -> tuple[Any, list[str]]:
    if name[0] != (own := version("hoir")):
        raise UsageError(f"a worker has hoir {own}; install {name[0]} on all of them")
    with _opening:
        work = _opened[name[1]] = _opened.pop(name[1]) if name[1] in _opened else _open(parcel)
        if len(_opened) > _KEPT_PARCELS:
            del _opened[next(iter(_opened))]
    _warned.messages = []
    return work(whole.step), _warned.messages


def _open(parcel: bytes) -> Callable[[Any], Any]:
    """Set this worker up: one step on each of its threads."""
    from distributed import get_worker

    work, networks = pickle.loads(parcel)
    threads = get_worker().state.nthreads
    for network in networks:
        network.runtime, network.callers = replace(network.runtime, threads=threads), threads
    cv2.setNumThreads(1)
    threadpool_limits(1, "blas")
    warnings.simplefilter("always", InputWarning)
    warnings.showwarning = _note
    return work


def _note(message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
    if category is InputWarning and hasattr(_warned, "messages"):
        _warned.messages.append(str(message))

"""Training a run's members: here, in a process for each core, or on a Dask cluster."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from threading import Event
from typing import Any

from digit_recognizer.console import progress
from digit_recognizer.data.digits import Digits
from digit_recognizer.errors import InputError
from digit_recognizer.runs.checkpoints import Checkpoint, Checkpoints
from digit_recognizer.runs.run import Run
from digit_recognizer.training.backend import HAS_GPU
from digit_recognizer.training.trainer import train_member
from digit_recognizer.training.worker import prepare_worker

_ONE_BY_ONE = {"return_as": "generator_unordered", "batch_size": 1}


def train_members(
    run: Run, training: Digits, validation: Digits, started: float, dask: str | None
) -> list[Checkpoint]:
    """Each member's last state. A member that has a checkpoint at its last step is finished."""
    recipe, total = run.recipe, run.recipe.total_steps(len(training))
    stores = [Checkpoints(run.folder, member) for member in range(recipe.members)]
    states = {member: state for member, store in enumerate(stores) if (state := store.latest())}
    started -= max((state.seconds for state in states.values()), default=0)
    waiting = [n for n in range(recipe.members) if n not in states or states[n].step < total]
    train = partial(train_member, recipe, run.seed, started)

    def keep(member: int, state: Checkpoint) -> None:
        # Timed here, because the clocks of a cluster differ.
        states[member] = replace(state, seconds=time.time() - started)
        stores[member].save(states[member])

    def steps_done() -> int:
        return sum(max(store.steps(), default=0) for store in stores)

    with progress("Training", total * recipe.members, steps_done()) as bar:
        if dask is None and (recipe.members == 1 or HAS_GPU):  # TensorFlow does not share a GPU.
            for member in waiting:
                keep(member, train(member, training, validation, stores[member], bar.update))
        elif waiting:
            import joblib

            # A cluster's workers cannot be assumed to see the run's folder.
            tasks = (
                joblib.delayed(_numbered)(
                    train, n, training, validation, None if dask else stores[n]
                )
                for n in waiting
            )
            workers = _cluster(dask, training) if dask else _processes(recipe.members)
            with workers, _every_second(lambda: bar.update(steps_done() - bar.n)):
                for member, state in joblib.Parallel(**_ONE_BY_ONE)(tasks):
                    keep(member, state)
    return [states[member] for member in range(recipe.members)]


def _numbered(train: Callable[..., Checkpoint], member: int, *rest: Any) -> tuple[int, Checkpoint]:
    return member, train(member, *rest)


def _processes(members: int) -> Any:
    """A process for each core gets more done than several threads on each network."""
    import joblib

    cores = joblib.cpu_count(only_physical_cores=True)
    count = min(members, cores)
    # The thread count changes the rounding, so it must not depend on how many members are left.
    setup = {"initializer": prepare_worker, "initargs": (cores // count, os.getpid())}
    return joblib.parallel_config(
        "loky", n_jobs=count, max_nbytes=None, idle_worker_timeout=5, **setup
    )


@contextmanager
def _cluster(address: str, training: Digits) -> Iterator[None]:
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise InputError("A Dask cluster needs the dask extra: pip install '.[dask]'") from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise InputError(f"The Dask cluster at {address} has no workers.") from None
        with joblib.parallel_config("dask", n_jobs=-1, scatter=[training]):
            yield


@contextmanager
def _every_second(action: Callable[[], object]) -> Iterator[None]:
    stop = Event()

    def repeat() -> None:
        while not stop.wait(1):
            action()
        action()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(repeat)
        try:
            yield
        finally:
            stop.set()

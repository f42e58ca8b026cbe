"""Maps each seed to a different one, in the run that tests whether a result depends on random numbers."""

from __future__ import annotations

import numbers
import random
from collections.abc import Callable
from types import ModuleType
from typing import Any

from referee_hooks.imports import run_after_import

NUMPY_SEEDED_CLASSES = ("MT19937", "PCG64", "PCG64DXSM", "Philox", "RandomState", "SeedSequence", "SFC64")
SEED_KEYWORDS = ("a", "entropy", "seed")


def shift_seed(seed: Any) -> Any:
    if isinstance(seed, (list, tuple)):
        return [shift_seed(part) for part in seed]
    return int(seed) % 1_000_000_007 + 1 if isinstance(seed, numbers.Integral) else seed


def wrap_function(original: Callable[..., Any], seed_index: int = 0) -> Callable[..., Any]:
    def call_with_shifted_seed(*args: Any, **kwargs: Any) -> Any:
        return original(
            *(shift_seed(value) if index == seed_index else value for index, value in enumerate(args)),
            **{key: shift_seed(value) if key in SEED_KEYWORDS else value for key, value in kwargs.items()},
        )

    return call_with_shifted_seed


def wrap_class(original: type) -> type:
    """Return a class whose constructor shifts the seed and returns an instance of `original`."""

    class ProxyMetaclass(type):
        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, original)

        __call__ = staticmethod(wrap_function(original))

    return ProxyMetaclass(original.__name__, (original,), {})


def wrap_numpy_random(module: ModuleType) -> None:
    members = vars(module)
    members.update({name: wrap_function(members[name]) for name in ("seed", "default_rng")})
    members.update({name: wrap_class(members[name]) for name in NUMPY_SEEDED_CLASSES if name in members})


def install_hooks() -> None:
    members = vars(random)
    members["seed"] = wrap_function(members["seed"])
    members["Random"].seed = wrap_function(members["Random"].seed, seed_index=1)
    run_after_import("numpy.random", wrap_numpy_random)

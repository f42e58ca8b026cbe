"""Creates /capture/unseeded if the process draws random numbers from a generator that has no seed.

Every Python process imports this module, so like `imports` it imports almost nothing.
"""

from __future__ import annotations

import atexit
import os
import sys
from types import ModuleType

from referee_hooks.imports import run_after_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MARKER_PATH = "/capture/unseeded"
MAX_GENERATOR_COUNT = 8

# By module name: the function that returns the state of its global generator.
state_getters: dict[str, Callable[[], object]] = {}
# By module name: that state when it was initialized from entropy. A seeded module has no entry.
unseeded_states: dict[str, object] = {}
recent_generators: list[Any] = []


def write_marker() -> None:
    with open(MARKER_PATH, "ab"):
        pass


def check_draws() -> None:
    if any(state_getters[name]() != state for name, state in unseeded_states.items()):
        unseeded_states.clear()
        write_marker()


def get_generator_states() -> object:
    """Return a value that changes when a global generator, or a recent one of default_rng(), is used."""
    global_states = [get_state() for get_state in state_getters.values()]
    return global_states, [str(generator.bit_generator.state) for generator in recent_generators]


def has_seed(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    return any(value is not None for value in (*args[:1], kwargs.get("a"), kwargs.get("seed")))


def replace_function(module: ModuleType, name: str, wrapper: Callable[..., Any]) -> None:
    """The wrapper takes the original's name, so that it can be pickled."""
    wrapper.__name__ = wrapper.__qualname__ = name
    wrapper.__module__, wrapper.__doc__ = module.__name__, getattr(module, name).__doc__
    setattr(module, name, wrapper)


def watch_global_generator(module: ModuleType, get_state: Callable[[], object]) -> None:
    name, set_seed = module.__name__, module.seed
    state_getters[name], unseeded_states[name] = get_state, get_state()

    def check_and_set_seed(*args: Any, **kwargs: Any) -> None:
        check_draws()
        set_seed(*args, **kwargs)
        unseeded_states[name] = get_state()
        if has_seed(args, kwargs):
            del unseeded_states[name]

    replace_function(module, "seed", check_and_set_seed)


def watch_random(module: ModuleType) -> None:
    # The author may have a module of this name.
    if not hasattr(module, "getstate"):
        return
    watch_global_generator(module, module.getstate)
    # In a forked process, the module initializes its generator from entropy again.
    os.register_at_fork(after_in_child=lambda: unseeded_states.update(random=module.getstate()))


def watch_numpy_random(module: ModuleType) -> None:
    create_generator = module.default_rng

    def get_state() -> object:
        state = module.get_state(legacy=False)["state"]
        return (state["key"].tobytes(), state["pos"]) if "key" in state else str(state)

    def create_watched_generator(*args: Any, **kwargs: Any) -> Any:
        generator = create_generator(*args, **kwargs)
        # A library may create a generator that it never uses.
        if "-packages/" not in sys._getframe(1).f_code.co_filename:
            recent_generators[:] = [*recent_generators[1 - MAX_GENERATOR_COUNT :], generator]
            if not has_seed(args, kwargs):
                write_marker()
        return generator

    watch_global_generator(module, get_state)
    replace_function(module, "default_rng", create_watched_generator)


def install_hooks() -> None:
    if "random" in sys.modules:
        watch_random(sys.modules["random"])
    else:
        run_after_import("random", watch_random)
    run_after_import("numpy.random", watch_numpy_random)
    atexit.register(check_draws)

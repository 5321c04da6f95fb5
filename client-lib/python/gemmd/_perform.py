"""How the package works: the path that every operation takes.

The package is ctypes over libgemmd (_abi.py). A call's shapes, strides, types and settings make a
key. On a key's first use the call is described as a gemmd_problem (_description.py) and prepared
as a recipe, which holds its plan and arguments (_recipe.py). Later calls only copy their arrays
and submit. Recipes are cached in a stage, which a call borrows from its connection (_stage.py).
This path is what a call costs beyond the library's own time.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from numpy import ndarray

from ._array import DeviceArray
from ._connection import Connection, default_connection
from ._conversion import as_numpy, as_output
from ._recipe import Describe, Recipe, Values
from ._stage import borrow_stage


class Target(ABC):
    """Takes calls on device arrays, to run them later."""

    connection: Connection

    @abstractmethod
    def _accept(self, recipe: Recipe, values: Values) -> None:
        """The recipe is only lent."""


def perform(
    describe: Describe,
    names: tuple[str, ...],
    values: Values,
    settings: tuple[Any, ...],
    on: Connection | Target | None,
) -> Any:
    """`values` are the operands that `names` lists, and then `out`."""
    connection = on if on is None or isinstance(on, Connection) else _connection_of(on)
    if values[-1] is not None and not isinstance(values[-1], ndarray | DeviceArray):
        tensor, values[-1] = values[-1], as_output("out", values[-1])
        perform(describe, names, values, settings, on)
        return tensor
    traits: list[Any] = [describe, settings]
    for i, value in enumerate(values):
        if value is None:
            traits.append(None)
        elif type(value) is DeviceArray:
            if connection is not None and value.connection is not connection:
                raise ValueError(f"{(*names, 'out')[i]} belongs to another connection")
            connection = value.connection
            traits.append(value._form)
        else:
            if type(value) is not ndarray:
                value = values[i] = as_numpy(value)
            traits.append((value.shape, value.strides, value.dtype, None))
    if connection is None:
        connection = default_connection()

    key = tuple(traits)
    stage = borrow_stage(connection)
    try:
        recipe = stage.recipes.get(key) or stage.remember(
            key, Recipe(stage, describe, names, values, settings)
        )
        if on is None or isinstance(on, Connection):
            return recipe.run(connection, stage, values)
        return _hand_over(on, recipe, values)
    finally:
        connection._idle_stages.append(stage)


def _connection_of(target: object) -> Connection:
    if not isinstance(target, Target):
        raise TypeError(
            f"on is {target!r} but must be a Connection, a Queue or a Sequence, or a Group"
        )
    return target.connection


def _hand_over(target: Target, recipe: Recipe, values: Values) -> Any:
    if recipe.has_host_arrays:
        raise TypeError(f"a {type(target).__name__} takes only device arrays; see to_device()")
    recipe.make_result(target.connection, values)
    target._accept(recipe, values)
    return values[-1]

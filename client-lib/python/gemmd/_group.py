"""Products of any shapes and types that run as one request."""

from __future__ import annotations

from . import _abi
from ._connection import Connection, default_connection
from ._perform import Target
from ._queue import Queue
from ._recipe import Recipe, Request, Uses, Values
from ._sequence import Sequence
from ._stage import submit_and_wait


class Group(Target):
    """Pass it as the `on` of each matmul() in a `with` block. They run together at the block's end.

    That waits for them, unless the group's own `on` is a Queue or a Sequence. If the block raises
    an exception, none of them runs. No product may use what another of the group writes.
    """

    def __init__(self, on: Connection | Queue | Sequence | None = None) -> None:
        if on is not None and not isinstance(on, Connection | Queue | Sequence):
            raise TypeError(f"on is {on!r} but must be a Connection, a Queue or a Sequence")
        self._on = on or default_connection()
        self.connection = self._on if isinstance(self._on, Connection) else self._on.connection
        self._is_open = False
        self._products: list[Request] = []
        self._uses: Uses = []

    def __enter__(self) -> Group:
        if self._is_open:
            raise ValueError("the group's `with` block has already begun")
        self._is_open = True
        return self

    def _accept(self, recipe: Recipe, values: Values) -> None:
        if not self._is_open:
            raise ValueError("a Group takes calls only inside its `with` block")
        if recipe.problem.op != _abi.OPS["matmul"]:
            raise TypeError("a Group takes only matmul()")
        if len(self._products) + len(recipe.requests) > _abi.MAX_GROUP:
            raise ValueError(f"a group has at most {_abi.MAX_GROUP} products")
        if isinstance(self._on, Sequence):
            self._products += self._on._requests_of(recipe, values)
        else:
            recipe.bind(values)
            self._products += [(recipe.plan(), type(args)(*args)) for args in recipe.requests]
        self._uses += recipe.uses(values)

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        products, uses = self._products, self._uses
        self._is_open, self._products, self._uses = False, [], []
        if error_type is None and products:
            self._submit(products, uses)

    def _submit(self, products: list[Request], uses: Uses) -> None:
        plan, args = _joined(products)
        if isinstance(self._on, Sequence):
            self._on._append([(plan, args)], uses)
            self._on._plans += [own_plan for own_plan, _ in products]
            return
        buffers = [(array._memory(), is_written) for array, is_written in uses]
        if isinstance(self._on, Connection):
            submit_and_wait(self._on, _abi.submit, plan, args, buffers)
        else:
            self._on._submit_using(_abi.submit, plan, args, buffers)


def _joined(products: list[Request]) -> Request:
    (first_plan, first_args), *others = products
    joined = list(first_args)
    for plan, args in others:
        joined += [_abi.Arg(_abi.ARG_NEXT, 0, plan.id, 0), *args]
    if len(joined) > _abi.MAX_ARGS:
        raise ValueError(
            f"these {len(products)} products have {len(joined)} arguments, but a group has at most "
            f"{_abi.MAX_ARGS}; split it"
        )
    return first_plan, (_abi.Arg * len(joined))(*joined)

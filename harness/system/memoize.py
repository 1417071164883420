"""Keeps a function's recent results in memory, within a bound that doesn't grow with the number of cases."""

from collections.abc import Callable, Hashable
from functools import wraps
from operator import itemgetter
from threading import Lock
from typing import Any, ParamSpec, TypeVar

from cachetools import LRUCache, cached
from cachetools.keys import hashkey

P = ParamSpec("P")
R = TypeVar("R")


def memoize(
    capacity: int, *, key: Callable[..., Hashable] = hashkey, size: Callable[..., int] = lambda *_, **__: 1
) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Cache results until their sizes add up to `capacity`. `key` and `size` get the call's arguments."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @cached(LRUCache(capacity, getsizeof=itemgetter(1)), key, Lock())
        def with_size(*args: Any, **kwargs: Any) -> tuple[R, int]:
            return function(*args, **kwargs), size(*args, **kwargs)

        return wraps(function)(lambda *args, **kwargs: with_size(*args, **kwargs)[0])

    return decorate

"""Keeping what does not change when a run is read at another level."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

Key = TypeVar("Key")
T = TypeVar("T")


def remembered(make: Callable[[Key], T]) -> Callable[[Key], T]:
    """It is kept as long as its run or cohort is, and so must not refer to that."""
    made: WeakKeyDictionary[Key, T] = WeakKeyDictionary()

    @wraps(make)
    def recall(key: Key) -> T:
        if key not in made:
            made[key] = make(key)
        return made[key]

    return recall

"""A small cache that threads can share."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")


class Cache(Generic[_Key, _Value]):
    """Keeps the values that were used last. Threads that want the same one compute it once.

    An exception is never kept, and neither is a value that `worth_keeping` rejects.
    """

    def __init__(self, size: int, worth_keeping: Callable[[_Value], bool] = lambda _: True) -> None:
        self._size, self._worth_keeping = size, worth_keeping
        self._values: OrderedDict[_Key, _Value] = OrderedDict()
        self._computing: dict[_Key, threading.Lock] = {}
        self._lock = threading.Lock()

    def get(self, key: _Key, compute: Callable[[_Key], _Value]) -> _Value:
        with self._lock:
            turn = self._computing.setdefault(key, threading.Lock())
        try:
            with turn:
                value = self.peek(key)
                if value is None:
                    value = compute(key)
                    if self._worth_keeping(value):
                        self._keep(key, value)
                return value
        finally:
            with self._lock:
                self._computing.pop(key, None)

    def peek(self, key: _Key) -> _Value | None:
        """The value, if it is at hand."""
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def _keep(self, key: _Key, value: _Value) -> None:
        with self._lock:
            self._values[key] = value
            while len(self._values) > self._size:
                self._values.popitem(last=False)

    def clear(self) -> None:
        with self._lock:
            self._values.clear()

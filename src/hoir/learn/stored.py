"""What an estimator has learnt, as plain arrays for a model file."""

from collections.abc import Mapping
from typing import Any, Self

from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


class Stored:
    """For estimators that keep all that they learn in arrays, named with a last underscore."""

    def to_arrays(self) -> Arrays:
        """All that was learnt but the classes, which may be text."""
        learnt = (name for name in vars(self) if name.endswith("_") and name != "classes_")
        return {name[:-1]: getattr(self, name) for name in learnt}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """The reverse of `to_arrays`."""
        vars(self).update({f"{name}_": array for name, array in arrays.items()})
        return self


def under(folder: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    """The arrays whose names start with `folder/`, without that."""
    start = f"{folder}/"
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}

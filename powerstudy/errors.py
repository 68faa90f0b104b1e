"""The errors that a user can cause, and mend."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in the input. The message names the cause; the command line exits with 2."""


class Infeasible(InputError):
    """Settings that are each valid but cannot be met together. A sweep marks the point."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """Return the error for a misspelt name, with the nearest valid one."""
    names = list(valid)
    message = f"unknown {kind} {name!r}"
    folded = {choice.lower(): choice for choice in names}
    if nearest := get_close_matches(str(name).lower(), folded, n=1, cutoff=0.5):
        message += f"; did you mean {folded[nearest[0]]!r}?"
    else:
        message += "."
    if 0 < len(names) <= 30:
        message += f" Valid: {', '.join(names)}"
    return InputError(message)


@contextmanager
def inside(place: object) -> Iterator[None]:
    """Put the file or key being read in front of any `InputError` raised within."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from error.__cause__

"""The `powerstudy` program, also run as `python -m powerstudy`."""

import gc

from powerstudy.cli.main import main


def program() -> int:
    """Run one command, in a process that ends with it."""
    # Imports make a million long-lived objects. Searching those for cycles again and again, and
    # once more at exit, would take a fifth of a small study's time.
    gc.set_threshold(200_000)
    code = main()
    gc.freeze()
    return code


if __name__ == "__main__":
    raise SystemExit(program())

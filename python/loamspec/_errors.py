"""The library's failures as exceptions."""


class LoamError(Exception):
    """A failure in the library, with its message. Options are spelt as on the command line there."""

    __module__ = "loamspec"


class UsageError(LoamError, ValueError):
    """An option or argument is wrong, whatever the data."""

    __module__ = "loamspec"


class InputError(LoamError, ValueError):
    """The data cannot be read, or cannot support what was asked."""

    __module__ = "loamspec"


class OutputError(LoamError, OSError):
    """A file could not be written. Any earlier file is still in place."""

    __module__ = "loamspec"


class SkippedWarning(UserWarning):
    """Some files or scans could not be read, and the result is that of the others."""

    __module__ = "loamspec"


def error_for(status: int, message: str) -> Exception:
    """The exception for a loam_status."""
    kinds: dict[int, type[Exception]] = {1: UsageError, 2: InputError, 3: OutputError, 4: MemoryError}
    return kinds.get(status, LoamError)(message)

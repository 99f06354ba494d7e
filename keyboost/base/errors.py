"""The exception for wrong input, as opposed to a bug in keyboost."""

import errno


class KeyboostError(ValueError):
    """A user's mistake. The message is one line: the value, what was expected, and the remedy."""


def is_closed_pipe(error: OSError) -> bool:
    """Whether a write failed because its reader left (`| head`). Windows reports that as EINVAL."""
    return isinstance(error, BrokenPipeError) or (
        error.errno == errno.EINVAL and not error.filename
    )

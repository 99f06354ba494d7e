"""The one exception that means "the input is wrong", as opposed to a fault of ours."""


class KeyboostError(ValueError):
    """A user's mistake. The message is one line: the value, what was expected, and the remedy."""

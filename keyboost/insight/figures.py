"""Writing shares for people to read, in the terminal and on the page."""


def percent(share: float) -> str:
    """A share with one decimal. It reads 0.0% or 100.0% only when it is exactly that.

    >>> percent(0.25), percent(0.99999), percent(0.00001)
    ('25.0%', '>99.9%', '<0.1%')
    """
    text = f"{share:.1%}"
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text) if 0 < share < 1 else text


def interval(low: float, high: float) -> str:
    return f"{low:.1%} to {high:.1%}"

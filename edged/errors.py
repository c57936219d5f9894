"""The one error type for what a user can mend."""

from collections.abc import Iterable


class EdgedError(Exception):
    """Its message says what is wrong and what to do next. The CLI prints it with no traceback."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing when no choice is close."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[close[0]]!r}?" if close else ""

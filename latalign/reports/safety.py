"""Keeps users' text from acting on a terminal."""

import re

# Control codes, line separators, direction overrides, and surrogates that no encoding can print.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str, keep: str = "") -> str:
    """The text with each control character not in `keep` spelled out, such as `\\x1b`."""
    return _UNPRINTABLE.sub(lambda m: m[0] if m[0] in keep else ascii(m[0])[1:-1], text)

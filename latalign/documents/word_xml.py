"""Reading properties from the XML of a Word document."""

from functools import cache
from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def value(element: Any, path: str) -> str | None:
    """The value of a property: "" if it has none, and None if the property is not there."""
    found = element.find(_qualified(path))
    return None if found is None else str(found.get(f"{W}val", ""))


@cache
def _qualified(path: str) -> str:
    return "/".join(W + step for step in path.split("/"))

"""gensim does not build on every Python, so the little that uses it asks for it first."""

from importlib.util import find_spec

from latalign.errors import InputError


def require_gensim(need: str, instead: str) -> None:
    if find_spec("gensim") is None:
        raise InputError(
            f"{need} needs gensim, which comes with latalign only up to Python 3.13. "
            f"Use that Python, or {instead}"
        )

"""A lock that another thread holds at a fork would stay held for ever in the child."""

import os
from typing import Any


def wait_before_forking(lock: Any) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )

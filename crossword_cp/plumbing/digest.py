"""One hash for several parts, by which inputs and backends are recognised."""

import hashlib
from collections.abc import Iterable


def digest(parts: Iterable[bytes]) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part).digest())
    return total.hexdigest()

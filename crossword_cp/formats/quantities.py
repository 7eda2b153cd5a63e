"""Sizes as people write them."""

import re

from crossword_cp.model.errors import InputError

_POWERS = {"": 0, "K": 1, "M": 2, "G": 3, "T": 4}


def parse_size(written: str) -> int:
    """Bytes in `512MB`, `2 GiB` or `1.5g`. Each step is a factor of 1,024."""
    match = re.fullmatch(r"(\d{1,15}(?:\.\d{1,9})?) ?([KMGT]?)(?:I?B)?", written.strip().upper())
    if not match:
        raise InputError(f"{written!r} is not a size such as 512MB or 2GB")
    size = int(float(match[1]) * 1024 ** _POWERS[match[2]])
    if size < 1024**2:
        raise InputError(f"{written!r} is less than 1MB; give a unit, as in 512MB or 2GB")
    return size

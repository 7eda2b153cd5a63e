"""Sizes as people write them."""

from crossword_cp.model.errors import InputError


def parse_size(written: str) -> int:
    """Bytes in `512MB`, `2 GiB` or `1.5g`. Each step is a factor of 1,024."""
    import humanfriendly

    try:
        size: int = humanfriendly.parse_size(written, binary=True)
    except (humanfriendly.InvalidSize, ValueError, OverflowError):
        raise InputError(f"{written!r} is not a size such as 512MB or 2GB") from None
    if size < 1024**2:
        raise InputError(f"{written!r} is less than 1MB; give a unit, as in 512MB or 2GB")
    return size

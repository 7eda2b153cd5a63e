"""Why a kernel returned."""

DONE, FAILED, PAUSED, OUT_OF_ROOM, FOUND, EXHAUSTED, SPLIT, STUCK = range(8)

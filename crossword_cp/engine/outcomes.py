"""Why a kernel returned."""

DONE, FAILED, PAUSED, OUT_OF_ROOM, FOUND, EXHAUSTED = range(6)

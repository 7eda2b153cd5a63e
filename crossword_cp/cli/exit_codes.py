"""What the exit codes mean."""

from crossword_cp.model.result import Status

OK = 0
NO_FILL = 1
BAD_INPUT = 2
GAVE_UP = 3
WRONG = 4
INTERRUPTED = 130
CLOSED_PIPE = 141  # as a shell reports SIGPIPE

OF_STATUS: dict[Status, int] = {
    "solved": OK,
    "unsolvable": NO_FILL,
    "timeout": GAVE_UP,
    "memory": GAVE_UP,
    "unsupported": GAVE_UP,
    "wrong": WRONG,
    "error": WRONG,
}
OF_AGREEMENT = {True: OK, None: GAVE_UP, False: WRONG}

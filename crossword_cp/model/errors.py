"""Bad input, and wrong answers."""


class WrongAnswerError(Exception):
    """The backend's answer breaks the rules."""


class InputError(ValueError):
    """Bad input or usage. The message names the file and the line where there is one."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause = cause
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = [part for part in (self.file, self.line and f"line {self.line}") if part]
        return f"{', '.join(place)}: {self.cause}" if place else self.cause

    def within(self, file: str) -> "InputError":
        """This error, naming `file` unless it already names one."""
        return type(self)(self.cause, self.file or file, self.line)


class SurroundingsError(InputError):
    """A disk, a checkpoint or a cluster has failed during a run. The solver is not at fault."""

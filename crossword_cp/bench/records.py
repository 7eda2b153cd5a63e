"""What a result folder holds: `manifest.json`, and a line of `runs.jsonl` for each run."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from crossword_cp.formats.json_text import parse_json
from crossword_cp.model.errors import InputError
from crossword_cp.model.result import Result, Status, is_decided, result_from_json
from crossword_cp.model.run import Task
from crossword_cp.running.verdicts import Verdict

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
RUNS = "runs.jsonl"

RunKey = tuple[str, str, int]  # instance, backend, repeat

_INSTANCE_KEYS = {
    *("task", "expect", "time_limit", "memory_limit", "threads", "allow_reuse", "arguments"),
    *("grid", "grid_hash", "bars_right", "bars_below", "words", "words_hash", "words_from"),
}
_MEASURED = {
    "grid_hash": "grid",
    "words_hash": "words",
    "allow_reuse": "reuse",
    "task": "task",
    "time_limit": "time limit",
    "memory_limit": "memory limit",
    "threads": "threads",
}


def changed_settings(one: dict[str, Any], other: dict[str, Any]) -> list[str]:
    """In what two manifests' entries for an instance differ, of all that bears on its runs."""
    return [what for key, what in _MEASURED.items() if one[key] != other[key]]


@dataclass
class Record:
    result: Result  # its backend is as the suite spells it
    instance: str
    task: Task
    repeat: int
    seed: int
    host: str
    answered_by: str | None = None  # for `auto`
    verdict: Verdict = "none"

    @property
    def backend(self) -> str:
        return self.result.backend

    @property
    def key(self) -> RunKey:
        return self.instance, self.backend, self.repeat

    @property
    def is_decided(self) -> bool:
        return is_decided(self.result, self.task) and self.verdict != "wrong"

    def to_json(self) -> dict[str, Any]:
        own = {
            key: value for key, value in vars(self).items() if key != "result" and value is not None
        }
        return own | self.result.to_json()

    def line(self) -> bytes:
        # ASCII, so that no tool takes a character in a name for the end of a line.
        return f"{json.dumps(self.to_json())}\n".encode()


@dataclass
class Stored:
    manifest: dict[str, Any]
    records: list[Record]
    intact_bytes: int = 0  # of the runs file, up to a torn last line
    is_torn: bool = False

    @property
    def planned(self) -> int:
        manifest = self.manifest
        return len(manifest["instances"]) * len(manifest["backends"]) * int(manifest["repeats"])


def read_folder(folder: Path) -> Stored:
    stored = Stored(_read_manifest(folder / MANIFEST), [])
    path = folder / RUNS
    lines = _read(path).splitlines(keepends=True) if path.exists() else []
    seen: set[RunKey] = set()
    for number, line in enumerate(lines, 1):
        try:
            data = parse_json(line.decode("utf-8-sig", errors="replace")) if line.strip() else None
        except InputError as error:
            if number < len(lines):
                raise InputError(
                    f"{error.cause}; mend or delete the line", str(path), number
                ) from None
            stored.is_torn = True
            break
        stored.intact_bytes += len(line)
        if line.strip():
            record = _record(data, stored.manifest)
            if record is None or record.key in seen:
                cause = "this run is recorded twice" if record else "this is no run of this folder"
                raise InputError(f"{cause}; mend or delete the line", str(path), number)
            seen.add(record.key)
            stored.records.append(record)
    return stored


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", str(path)) from None


def _read_manifest(path: Path) -> dict[str, Any]:
    if not path.exists():
        raise InputError(f"this is no result folder: it has no {MANIFEST}", str(path.parent))
    try:
        manifest: dict[str, Any] = parse_json(_read(path).decode("utf-8-sig", errors="replace"))
        if manifest["format_version"] != FORMAT_VERSION:
            raise InputError(
                f"the folder has format version {manifest['format_version']}, and this release "
                f"reads version {FORMAT_VERSION}; upgrade crossword-cp"
            )
        is_whole = (
            {"suite", "seed"} <= manifest.keys()
            and isinstance(manifest["repeats"], int)
            and isinstance(manifest["hosts"], dict)
            and all(item.keys() >= _INSTANCE_KEYS for item in manifest["instances"].values())
            and all(
                item.keys() >= {"version", "arguments"} for item in manifest["backends"].values()
            )
        )
    except InputError as error:
        raise error.within(str(path)) from None
    except (KeyError, TypeError, AttributeError):
        is_whole = False
    if not is_whole:
        raise InputError("the manifest is damaged: a key is missing", str(path))
    return manifest


def _record(data: Any, manifest: dict[str, Any]) -> Record | None:
    try:
        result = result_from_json(data)
        own = {key: data[key] for key in ("instance", "task", "repeat", "seed", "host", "verdict")}
        record = Record(result, answered_by=data.get("answered_by"), **own)
        is_sound = (
            record.task == manifest["instances"][record.instance]["task"]
            and record.backend in manifest["backends"]
            and 0 <= record.repeat < manifest["repeats"]
            and result.status in get_args(Status)
            and min(result.count, result.seconds["build"], result.seconds["search"]) >= 0
            and isinstance(result.stats, dict)
        )
    except (KeyError, TypeError):
        return None
    return record if is_sound else None

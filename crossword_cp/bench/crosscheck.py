"""Giving each record its verdict, from all the runs on the same problem."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from crossword_cp.bench.records import Record
from crossword_cp.model.result import Result
from crossword_cp.running import reproduce
from crossword_cp.running.verdicts import judge


@dataclass(frozen=True)
class Disagreement:
    instance: str
    message: str
    command: str


def by_instance(records: Sequence[Record]) -> dict[str, list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[record.instance].append(record)
    return groups


def cross_check(manifest: dict[str, Any], records: Sequence[Record]) -> list[Disagreement]:
    """Sets the records' verdicts."""

    def problem(name: str) -> tuple[Any, ...]:
        return tuple(
            manifest["instances"][name][k] for k in ("grid_hash", "words_hash", "allow_reuse")
        )

    best_fills: dict[tuple[Any, ...], Record] = {}
    for record in sorted((r for r in records if r.result.fills), key=lambda r: r.result.score or 0):
        best_fills[problem(record.instance)] = record
    identities = {name: about.get("identity", name) for name, about in manifest["backends"].items()}
    disagreements = []
    for name, runs in by_instance(records).items():
        instance, witness = manifest["instances"][name], best_fills.get(problem(name))
        elsewhere = [_as_witness(witness)] if witness else []
        results = list(map(_as_witness, runs))
        judgement = judge(results, instance["task"], instance["expect"], elsewhere, identities)
        for record, verdict in zip(runs, judgement.verdicts, strict=True):
            record.verdict = verdict
        for message, positions in judgement.complaints.items():
            involved = [runs[position] for position in positions]
            command = _command(manifest, name, involved + ([witness] if witness else []))
            disagreements.append(Disagreement(name, message, command))
    return disagreements


def _as_witness(record: Record) -> Result:
    """`auto` is no second witness to the backend that answered for it."""
    return (
        replace(record.result, backend=record.answered_by) if record.answered_by else record.result
    )


def _command(manifest: dict[str, Any], name: str, involved: list[Record]) -> str:
    instance, backends = manifest["instances"][name], dict.fromkeys(r.backend for r in involved)
    return reproduce.command_line(
        [
            "compare",
            *instance["arguments"],
            *(part for backend in backends for part in manifest["backends"][backend]["arguments"]),
            *reproduce.flag("seed", involved[0].seed),
            *reproduce.flag("expect", instance["expect"]),
        ]
    )

"""Several result folders as one, on the instances that they share."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from crossword_cp.benchmarking.records import Stored
from crossword_cp.model.errors import InputError
from crossword_cp.plumbing.wording import counted


def side_by_side(folders: Mapping[Path, Stored]) -> Stored:
    first, *others = manifests = [stored.manifest for stored in folders.values()]
    shared = {
        name: entry
        for name, entry in first.instances.items()
        if all(
            (twin := other.instances.get(name))
            and (twin.problem, twin.task) == (entry.problem, entry.task)
            for other in others
        )
    }
    if not shared:
        raise InputError("the folders share no instance of the same name, grid, words and rules")
    suites = " and ".join(dict.fromkeys(manifest.suite for manifest in manifests))
    whole = Stored(replace(first, suite=suites, instances=shared, backends={}, hosts={}), [])
    whole.manifest.repeats, lacking = max(manifest.repeats for manifest in manifests), 0
    times_named = Counter(name for manifest in manifests for name in manifest.backends)
    labels = [folder.resolve().name for folder in folders]
    for label, (folder, stored) in zip(labels, folders.items(), strict=True):
        own, suffix = stored.manifest, f" ({label if labels.count(label) == 1 else folder})"
        names = {name: name + suffix * (times_named[name] > 1) for name in own.backends}
        whole.manifest.backends |= {names[name]: entry for name, entry in own.backends.items()}
        whole.manifest.hosts |= own.hosts
        records = [record for record in stored.records if record.instance in shared]
        for record in records:
            record.result.backend = names[record.backend]
            record.time_limit = own.instances[record.instance].time_limit
        whole.records += records
        lacking += len(shared) * len(names) * own.repeats - len(records)
    whole.lacking, whole.notes = lacking, []
    if left_out := len({name for each in manifests for name in each.instances} - shared.keys()):
        whole.notes.append(
            f"Left out, since not all the folders have the same: {counted(left_out, 'instance')}."
        )
    settings = {
        what
        for n, entry in shared.items()
        for each in others
        for what in entry.changes(each.instances[n])
    }
    settings |= {"hosts" for other in others if other.hosts.keys() != first.hosts.keys()}
    settings |= {
        "seeds" for other in others if (other.seed, other.repeats) != (first.seed, first.repeats)
    }
    if settings:
        whole.notes.append(f"The folders differ in: {', '.join(sorted(settings))}.")
    return whole

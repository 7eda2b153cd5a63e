"""A pack's files, written into one folder and nowhere else."""

import lzma
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from crossword_cp.benchmarking.packs import (
    HEADER,
    MAX_PACK_BYTES,
    MAX_PACK_FILES,
    PACK_VERSION,
    RESULTS,
    SUITE,
)
from crossword_cp.benchmarking.records import MANIFEST, PACKED_RESULTS, RUNS
from crossword_cp.model.errors import InputError
from crossword_cp.plumbing.files import make_folder, naming
from crossword_cp.plumbing.json_text import parse_json

_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


def unpack(pack: Path, folder: Path) -> Path:
    """Into the result folder. Returns the path of its suite."""
    target = folder / Path(PACKED_RESULTS).parent
    if target.is_symlink() or (target.exists() and not (target / HEADER).exists()):
        raise InputError("it is in the way of the pack's files; give another --out", str(target))
    if (folder / MANIFEST).exists() and not target.exists():
        raise InputError("its own runs would pass for the pack's; give another --out", str(folder))
    try:
        with naming(str(pack)), zipfile.ZipFile(pack) as archive:
            _check(archive)
            make_folder(folder)
            with tempfile.TemporaryDirectory(dir=folder) as draft:
                for member in archive.infolist():
                    file = Path(archive.extract(member, Path(draft, target.name)))
                    if member.external_attr >> 16 & 0o100:
                        file.chmod(0o755)
                shutil.rmtree(target, ignore_errors=True)
                Path(draft, target.name).rename(target)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"the pack is damaged, or is no zip file: {error}", str(pack)) from None
    except OSError as error:
        raise InputError(f"cannot unpack it: {error.strerror or error}", str(pack)) from None
    return target / SUITE


def _check(archive: zipfile.ZipFile) -> None:
    """`zipfile` reads no more of a member than its stated size, and makes no links."""
    members = archive.infolist()
    if len(members) > MAX_PACK_FILES or sum(each.file_size for each in members) > MAX_PACK_BYTES:
        raise InputError(
            f"a pack is limited to {MAX_PACK_BYTES >> 20:,} MB in {MAX_PACK_FILES:,} files"
        )
    for name in archive.namelist():
        if name.startswith("/") or ".." in PurePosixPath(name.replace("\\", "/")).parts:
            raise InputError(f"the pack's file {name!r:.200} would lie outside its folder")
    for name in (HEADER, SUITE, f"{RESULTS}/{MANIFEST}", f"{RESULTS}/{RUNS}"):
        if name not in archive.namelist():
            raise InputError(f"this is no pack, or a damaged one: it lacks {name}")
    header = parse_json(archive.read(HEADER).decode(errors="replace"))
    if (version := isinstance(header, dict) and header.get("format_version")) != PACK_VERSION:
        cause = (
            f"the pack has format version {version!r:.20}, and this release reads {PACK_VERSION}"
        )
        raise InputError(f"{cause}; upgrade crossword-cp")

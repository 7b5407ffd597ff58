"""A file of jobs, checked in full before any work starts. docs/batch.md describes it."""

import difflib
import glob
import os
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.export import WRITERS
from ..core.files import file_names
from ..core.scene import is_scene_folder
from ..presets import preset_named
from ..search.wording import read_query
from .jobs import SUMMARY, Batch, Job

LARGEST = 10_000_000  # bytes
SHARED: dict[str, type] = {"texts": list, "preset": str, "device": str, "sam": str, "clip": str}
SHARED |= {"format": str, "split": bool, "masks": bool}
TOP = SHARED | {"output": str, "job": list}
JOB = SHARED | {"capture": str, "scene": str, "name": str, "splats": str}
KINDS = {list: 'a list, such as ["chair", "lamp"]', str: "a text in quotes", bool: "true or false, without quotes"}
CHOICES = {"device": ["auto", "cuda", "cpu"], "format": [suffix[1:] for suffix in WRITERS]}
BACKSLASHES = "Write a Windows path in single quotes, or with forward slashes."
_CLUTTER = re.compile(r"(?i)thumbs\.db|desktop\.ini|.*\.toml")  # what a pattern passes over


def read_batch(file: Path) -> Batch:
    top, home = _parse(file), file.absolute().parent
    where, jobs = str(file), []
    try:
        tables = top.pop("job", None)
        if not (tables and isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
            _check(top, TOP)
            raise InputError("it lists no jobs. Start each with the line [[job]], in double brackets.")
        _check(top, TOP)
        output = _path(home, top.pop("output", f"{file.stem}-output"))
        for number, table in enumerate(tables, 1):
            where = f"{file}, job {number}"
            _check(table, JOB)
            jobs += _jobs(top | table, home, output)
        where = str(file)
        _check_clashes(jobs, output)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except UnicodeEncodeError as error:
        raise InputError(f"{where}: this locale has no file name {error.object!a}. Set PYTHONUTF8=1.") from None
    return Batch(output, jobs)


def _parse(file: Path) -> dict[str, Any]:
    if not file.is_file():
        raise InputError(f"There is no file of jobs at {file}.")
    if file.stat().st_size > LARGEST:
        raise InputError(f"{file} is larger than the limit of {LARGEST // 10**6} MB for a file of jobs.")
    try:
        text = file.read_text("utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text: save it with that encoding.") from None
    except RecursionError:
        raise InputError(f"{file} nests its lists too deeply to be a file of jobs.") from None
    except tomllib.TOMLDecodeError as error:
        line = text.split("\n")[error.lineno - 1].strip()
        advice = f" {BACKSLASHES}" if "\\" in line else " Use straight quotes." if re.search("[“”‘’]", line) else ""
        raise InputError(f"{file}, line {error.lineno}: {error.msg}, in {line!r:.80}.{advice}") from None


def _check(table: dict[str, Any], known: dict[str, Any]) -> None:
    for key, value in table.items():
        if key not in known:
            if key in TOP | JOB:
                raise InputError(f"`{key}` belongs {'above the first' if key in TOP else 'under a'} [[job]].")
            close = difflib.get_close_matches(key.lower(), known, 1)
            advice = f"Did you mean `{close[0]}`?" if close else f"The keys are {', '.join(known)}."
            raise InputError(f"there is no key `{key}`. {advice}")
        if not isinstance(value, known[key]) or (key == "texts" and not all(isinstance(text, str) for text in value)):
            raise InputError(f"`{key}` must be {KINDS[known[key]]}, not {value!r:.60}.")
        if isinstance(value, str) and not value.strip():
            raise InputError(f"`{key}` is empty: fill it in, or leave it out.")
        if key in CHOICES and value not in CHOICES[key]:
            raise InputError(f"`{key}` is {value!r}: choose one of {', '.join(CHOICES[key])}.")
    for text in table.get("texts", []):
        read_query(text)
    if "preset" in table:
        table["preset"] = preset_named(table["preset"])


def _jobs(table: dict[str, Any], home: Path, output: Path) -> list[Job]:
    """One, or one for each match of a pattern."""
    builds = "capture" in table
    if builds == ("scene" in table):
        raise InputError("give either a `capture` to build or a finished `scene` to search.")
    if "splats" in table:
        if not builds:
            raise InputError("`splats` goes with a `capture`, as a `scene` has its own.")
        table["splats"] = _path(home, table["splats"])
    if table.get("sam", "").endswith(".pth"):
        table["sam"] = str(_path(home, table["sam"]))
    written, name = table.pop("capture" if builds else "scene"), table.pop("name", None)
    if name and file_names([name]) != [name]:
        raise InputError(f"{name!r} cannot name a folder: try {file_names([name])[0]!r}.")
    if "*" not in written:
        source = _path(home, written)
        return [Job(output / (name or _name(source)), source, builds, **table)]
    if name or "splats" in table:
        raise InputError("a pattern stands for several jobs, which cannot share a `name` or `splats`.")
    return [Job(output / name, source, builds, **table) for name, source in _matches(written, home, output, builds)]


def _matches(written: str, home: Path, output: Path, builds: bool) -> list[tuple[str, Path]]:
    """Each match, named after what the last star stood for."""
    pattern = _portable(written)
    after = next(count for count, part in enumerate(reversed(pattern.parts)) if "*" in part)
    starred = "*".join(map(glob.escape, str(pattern).split("*")))  # brackets are common in folders' names
    found = [home / path for path in sorted(glob.glob(starred, root_dir=home))]  # noqa: PTH207, as it skips hidden files
    matches = [
        (_name(path.parents[after - 1] if after else path), path.resolve())
        for path in found
        if not (_CLUTTER.fullmatch(path.name) or path.resolve().is_relative_to(output))
        and builds != is_scene_folder(path)
    ]
    if not matches:
        raise InputError(f"no {'capture' if builds else 'scene'} matches {home / pattern}.")
    return matches


def _name(source: Path) -> str:
    return file_names([source.name if source.is_dir() else source.stem])[0]


def _path(home: Path, written: str) -> Path:
    return (home / _portable(written)).resolve()


def _portable(written: str) -> Path:
    if re.search(r"[\x00-\x1f]", written):  # in double quotes, "shots\new" holds a line break
        raise InputError(f"the path {written!r} holds a control character. {BACKSLASHES}")
    return Path(os.path.expanduser(written.replace("\\", "/")))  # noqa: PTH111, which raises for "~draft"


def _check_clashes(jobs: list[Job], output: Path) -> None:
    taken: dict[str, Job] = {}
    for job in jobs:
        name = unicodedata.normalize("NFC", job.name).casefold()  # as Windows and macOS compare them
        if name == SUMMARY or re.fullmatch(r"sheet(-\d+)?\.png", name):
            raise InputError(f"the batch writes {job.folder} itself: give the job of {job.source} another `name`.")
        if (other := taken.setdefault(name, job)) is not job:
            raise InputError(
                f"the jobs of {other.source} and {job.source} would both write to {job.folder}: "
                "give one of them a `name` of its own."
            )
        if output.is_relative_to(job.source):
            raise InputError(f"the output folder lies in {job.source}, which is never written to: set `output`.")
        if job.source.is_relative_to(output):
            raise InputError(f"{job.source} lies in the output folder {output}: set `output` to another.")

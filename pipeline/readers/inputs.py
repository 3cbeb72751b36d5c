"""From files, folders and globs to the files to read."""

import glob
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from moodgraph.errors import MoodgraphError

# Hidden files, Spark's markers, Office's locks, and the notes that come with a data set.
_NOT_DATA = re.compile(
    r"\..*|_(SUCCESS|temporary|started|committed|metadata|common_metadata|delta_log|_MACOSX).*|~\$.*"
    r"|(readme|licen[cs]e)(\.\w+)?|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)


def find_inputs(patterns: Sequence[str]) -> list[Path]:
    """The files that the patterns name, sorted, each once."""
    found: dict[Path, Path] = {}
    for pattern in patterns:
        try:
            files = list(_files_of(pattern))
        except OSError as error:
            raise MoodgraphError(f"{error.filename or pattern}: {error.strerror}") from error
        if not files:
            raise MoodgraphError(f"{pattern}: holds no files to read")
        for file in files:
            found.setdefault(file.resolve(), file)
    return sorted(found.values())


def _files_of(pattern: str) -> Iterator[Path]:
    path = Path(pattern).expanduser() if pattern.startswith("~/") else Path(pattern)
    if path.is_file():
        yield path
    elif path.is_dir():
        yield from _walk(path)
    elif path.exists():
        raise MoodgraphError(f"{pattern}: is a pipe or a device; save its content to a file first")
    else:
        matches = [Path(match) for match in glob.glob(str(path), recursive=True)]  # noqa: PTH207
        if not matches:
            raise MoodgraphError(f"{pattern}: no such file or folder")
        for match in sorted(matches):
            if not _NOT_DATA.fullmatch(match.name) and not any(map(_is_run, match.parents)):
                yield from _walk(match)


def _walk(path: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and not _is_run(path) and path.resolve() not in above:  # Links may form a loop.
        for child in sorted(path.iterdir()):
            if not _NOT_DATA.fullmatch(child.name):
                yield from _walk(child, above | {path.resolve()})


def _is_run(folder: Path) -> bool:
    return (folder / "run.json").is_file()

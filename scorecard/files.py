"""Writing results so that a failure leaves earlier files whole and no input is overwritten."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from scorecard.errors import InputError

PathName = str | PathLike[str]


def check_target(target: Path, inputs: Iterable[PathName]) -> None:
    """Refuse to write over a folder or over one of the command's own inputs."""
    if target.is_dir():
        raise InputError(f"Cannot write {target}: it is a folder.")
    if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
        raise InputError(f"Writing {target} would overwrite an input. Choose another place with --out.")


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """A scratch folder on the target's own disk, from which a rename is atomic."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".scorecard-", dir=folder) as scratch:
            yield Path(scratch)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror or error}.") from error


@contextmanager
def replacing(path: PathName, *, inputs: Iterable[PathName] = ()) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block ends without error."""
    target = Path(path)
    check_target(target, inputs)
    with _staging(target.parent) as scratch:
        yield scratch / target.name
        (scratch / target.name).replace(target)


def write_file(path: PathName, content: str | bytes, *, inputs: Iterable[PathName] = ()) -> None:
    write_folder(Path(path).parent, {Path(path).name: content}, inputs=inputs)


def write_folder(folder: PathName, files: Mapping[str, str | bytes], *, inputs: Iterable[PathName] = ()) -> None:
    """Write every file in full before the first one replaces its predecessor."""
    folder, inputs = Path(folder), tuple(inputs)
    for name in files:
        check_target(folder / name, inputs)
    with _staging(folder) as scratch:
        for position, (name, content) in enumerate(files.items()):
            (folder / name).parent.mkdir(exist_ok=True)
            (scratch / str(position)).write_bytes(content.encode() if isinstance(content, str) else content)
        for position, name in enumerate(files):
            (scratch / str(position)).replace(folder / name)

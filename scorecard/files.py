"""Writing results so that a failure leaves earlier files whole and nobody else's file is overwritten.

Files are written in full to `new` in a hidden folder beside their targets. Their predecessors then move to `old`,
`new` is renamed `ready`, and the files move into place. So old and new files never stand side by side, and whatever
stops a run, `ready` holds what is left to finish, or else `old` holds what is to be put back.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from os import PathLike, fsencode
from os.path import lexists
from pathlib import Path
from shutil import copymode, rmtree

from scorecard.errors import InputError

PathName = str | PathLike[str]
_PREFIX, _DIGITS = ".scorecard-", 16


def check_target(target: Path, inputs: Iterable[PathName]) -> None:
    """Refuse to write over a folder, a device or one of the command's own inputs."""
    with _writing(target):
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {target}: it is {'a folder' if target.is_dir() else 'no ordinary file'}.")
        if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
            raise InputError(f"Writing {target} would overwrite an input. Choose another name or folder.")


def check_own(target: Path, is_own: Callable[[Path], bool], command: str) -> None:
    """Refuse to write over a file with anything in it but the command's own earlier output."""
    with _writing(target):
        if target.is_file() and target.stat().st_size and not is_own(target):
            raise InputError(
                f"{target} exists and does not look like the output of `{command}`, so it is left alone. "
                "Choose another name, or remove the file."
            )


@contextmanager
def replacing(path: PathName, *, inputs: Iterable[PathName] = ()) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block ends without error."""
    with _staging(Path(path).parent, [Path(path).name], inputs) as new:
        yield new / Path(path).name


def write_file(path: PathName, content: str | bytes, *, inputs: Iterable[PathName] = ()) -> None:
    write_folder(Path(path).parent, {Path(path).name: content}, inputs=inputs)


def write_folder(
    folder: PathName, files: Mapping[str, str | bytes], *, inputs: Iterable[PathName] = (), remove: Sequence[str] = ()
) -> None:
    """Write all of the files and `remove` the others, or do nothing. The last is the first to go and last to come."""
    with _staging(Path(folder), list(files), inputs, remove) as new:
        for name, content in files.items():
            (new / name).write_bytes(content.encode() if isinstance(content, str) else content)


def recover(folder: Path) -> None:
    """Finish or undo what killed runs left in the folder. A run in progress holds its lock, and is left alone."""
    with suppress(OSError):
        pattern = _PREFIX + "[0-9a-f]" * _DIGITS
        for stage in {*folder.glob(pattern), *(lock.with_suffix("") for lock in folder.glob(f"{pattern}.lock"))}:
            with suppress(OSError), _locked(stage, wait=False):
                _settle(stage)


@contextmanager
def _staging(folder: Path, names: list[str], inputs: Iterable[PathName], remove: Sequence[str] = ()) -> Iterator[Path]:
    inputs = tuple(inputs)
    for name in names:
        check_target(folder / name, inputs)
    # Runs that write the same files share a name, and so take turns.
    stage = folder / (_PREFIX + sha256(fsencode(names[-1])).hexdigest()[:_DIGITS])
    with _writing(folder / names[0] if len(names) == 1 else folder):
        folder.mkdir(parents=True, exist_ok=True)
        recover(folder)
        with _locked(stage, wait=True):
            _settle(stage)
            try:
                for name in names:  # unlike a temporary folder, a plain one passes on its parent's permissions
                    (stage / "new" / name).parent.mkdir(parents=True, exist_ok=True)
                replaced = [name for name in names if (folder / name).exists()]
                for name in replaced:  # a file that was kept private stays so, even while it is written
                    (stage / "new" / name).touch(0o600)
                yield stage / "new"
                for name in replaced:
                    with suppress(FileNotFoundError):
                        copymode(folder / name, stage / "new" / name)
                _swap(stage, names, remove)
            finally:
                _settle(stage)


def _swap(stage: Path, names: list[str], remove: Sequence[str]) -> None:
    folder, ready = stage.parent, stage / "ready"
    if len(names) + len(remove) > 1:  # a lone file is replaced in one step, and is never missing
        for name in [*reversed(names), *remove]:
            if lexists(folder / name):
                _move(name, folder, stage / "old")
    (stage / "new").replace(ready)
    try:
        for name in names:
            _move(name, ready, folder)
    except OSError:
        for name in reversed(names):
            if not lexists(ready / name):
                _move(name, folder, ready)
        ready.replace(stage / "new")
        raise


def _settle(stage: Path) -> None:
    source = stage / ("ready" if (stage / "ready").exists() else "old")
    for name in [path.relative_to(source) for path in source.rglob("*") if not path.is_dir()]:
        if not lexists(stage.parent / name):
            _move(name, source, stage.parent)
    for part in (stage / "old", stage):  # without `ready` beside it, what is left of `old` would be put back
        rmtree(part, ignore_errors=True)


def _move(name: PathName, source: Path, folder: Path) -> None:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (source / name).replace(folder / name)


@contextmanager
def _locked(stage: Path, wait: bool) -> Iterator[None]:
    """The system frees the lock however its holder ends."""
    from filelock import FileLock

    with FileLock(path := stage.with_suffix(".lock"), timeout=-1 if wait else 0):
        try:
            yield
        finally:
            with suppress(OSError):  # on Windows the library removes it
                path.unlink()


@contextmanager
def _writing(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to {place}: {error.strerror or error}.") from error

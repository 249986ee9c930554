"""Writing results so that a failure leaves earlier files whole and no input is overwritten."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from shutil import copymode
from tempfile import TemporaryDirectory

from scorecard.errors import InputError

PathName = str | PathLike[str]


def check_target(target: Path, inputs: Iterable[PathName]) -> None:
    """Refuse to write over a folder or over one of the command's own inputs."""
    with _writing(target):
        if target.is_dir():
            raise InputError(f"Cannot write {target}: it is a folder.")
        if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
            raise InputError(f"Writing {target} would overwrite an input. Choose another place with --out.")


@contextmanager
def replacing(path: PathName, *, inputs: Iterable[PathName] = ()) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block ends without error."""
    target = Path(path)
    check_target(target, inputs)
    with _writing(target.parent):
        target.parent.mkdir(parents=True, exist_ok=True)
        # On the target's own disk, a rename is atomic.
        with TemporaryDirectory(prefix=".scorecard-", dir=target.parent) as folder:
            yield (scratch := Path(folder, target.name))
            if target.exists():
                copymode(target, scratch)  # a file that was kept private stays so
            scratch.replace(target)


def write_file(path: PathName, content: str | bytes, *, inputs: Iterable[PathName] = ()) -> None:
    write_folder(Path(path).parent, {Path(path).name: content}, inputs=inputs)


def write_folder(folder: PathName, files: Mapping[str, str | bytes], *, inputs: Iterable[PathName] = ()) -> None:
    """Write every file in full before the first one replaces its predecessor. They do so in the order given."""
    inputs = tuple(inputs)
    with ExitStack() as staged:
        for name, content in reversed(list(files.items())):
            scratch = staged.enter_context(replacing(Path(folder, name), inputs=inputs))
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def _writing(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to {place}: {error.strerror or error}.") from error

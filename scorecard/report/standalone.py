"""What the reports of `audit`, `monitor` and `compare` share: one page and its figures, as files or in a notebook."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from scorecard.files import PathName, write_folder
from scorecard.report.figures import to_json
from scorecard.report.render import framed


@dataclass(frozen=True, repr=False)
class Report:
    stem: ClassVar[str]  # of the two files' names
    content: Any  # what the stage returned
    inputs: tuple[PathName, ...] = ()  # the files read, which `save` never overwrites

    @property
    def headline(self) -> str:
        return str(self.content.headline)

    @property
    def figures(self) -> Any:
        return self.content

    def page(self) -> str:
        raise NotImplementedError

    def save(self, folder: PathName = "output") -> Path:
        files: dict[str, str | bytes] = {f"{self.stem}.html": self.page(), f"{self.stem}.json": to_json(self.figures)}
        write_folder(folder, files, inputs=self.inputs)
        return Path(folder)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline}>"

    def _repr_html_(self) -> str:
        return framed(self.page())

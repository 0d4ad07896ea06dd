"""What a catalogue entry holds, and how its files become datasets."""

import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypedDict

import numpy as np

from latalign.datasets.loaders import FormatError, Row
from latalign.errors import InputError
from latalign.pairs.dataset import Dataset, Pairs, Splits, Target
from latalign.pairs.labels import labelled
from latalign.pairs.splits import folds, hold_out
from latalign.storage import data_dir

DATASET_STS = (
    "https://raw.githubusercontent.com/brmson/dataset-sts/"
    "e1d3375f5b3bc24f21aa4e46f96eb379e9fc1081/data"
)
BAUDIS = "Baudiš et al. 2016"
PARTIAL = "this is only part of the data set, so its figures are not comparable with published ones"


@dataclass(frozen=True)
class DataFile:
    name: str
    """Its path under the data folder."""
    url: str | None = None
    checksum: str | None = None
    archive: "DataFile | None" = None
    """A zip file to read it from when it is not there itself."""
    genre: str | None = None
    how_to_get: str | None = None
    """For a file that cannot be downloaded."""
    packaged: bool = False

    @property
    def path(self) -> Path:
        return (Path(__file__).parent if self.packaged else data_dir()) / self.name

    @property
    def present(self) -> bool:
        return self.path.is_file() or (self.archive is not None and self.archive.present)

    def fetch(self, parse: Callable[[Path], object] | None = None) -> Path:
        """The file, or the archive that holds it. A download without a hash must `parse`."""
        if self.packaged:
            return self.path
        if not self.path.is_file():
            if self.archive is not None:
                return self.archive.fetch()
            if self.how_to_get is not None:
                raise InputError(f"there is no file {self.path}; {self.how_to_get}")
        from latalign.files.download import fetch

        return fetch(self.name, self.url, self.checksum, parse)

    def lines(self) -> Iterator[str]:
        path = self.fetch()
        if self.archive is None or self.path.is_file():
            with path.open(encoding="utf-8-sig", newline="") as file:
                yield from file
            return
        try:
            inside = f"{path.stem}/{self.path.name}"
            with zipfile.ZipFile(path) as archive, archive.open(inside) as member:
                yield from (line.decode("utf-8-sig") for line in member)
        except (zipfile.BadZipFile, zlib.error, KeyError) as error:
            raise InputError(f"cannot read {self.path.name} from {path}: {error}") from None


def hosted(name: str, folder_url: str, sha256: str | None = None) -> DataFile:
    """A file that has the same name on its server."""
    return DataFile(name, f"{folder_url}/{PurePosixPath(name).name}", sha256 and f"sha256:{sha256}")


class _Files(TypedDict):
    train: tuple[DataFile, ...]
    dev: tuple[DataFile, ...]
    test: tuple[DataFile, ...]


def hosted_splits(name: str, folder_url: str, **sha256: str | None) -> _Files:
    """A task's train, dev and test files. Each keyword in turn fills the {} in `name`."""
    train, dev, test = (hosted(name.format(k), folder_url, sha) for k, sha in sha256.items())
    return {"train": (train,), "dev": (dev,), "test": (test,)}


class Published(NamedTuple):
    """Test figures from the literature. `system` is our method's name where we implement it."""

    system: str
    source: str | None
    figures: Mapping[str, float]


def published(
    source: str | None, metric: str, values: Mapping[str, float]
) -> tuple[Published, ...]:
    return tuple(Published(system, source, {metric: value}) for system, value in values.items())


@dataclass(frozen=True)
class Task:
    """With no `dev` files a fixed part of `train` is held out; with no `test` files, two are."""

    name: str
    description: str
    size: str
    licence: str
    citation: str
    target: Target
    read: Callable[[Iterable[str]], Iterator[Row]]
    train: tuple[DataFile, ...]
    dev: tuple[DataFile, ...] = ()
    test: tuple[DataFile, ...] = ()
    metric: str | None = None
    """The figure that is usually quoted, if not the main one of the task's kind."""
    published: tuple[Published, ...] = field(default=(), repr=False)
    caveat: str | None = None
    """Said whenever the task is loaded."""

    @property
    def files(self) -> tuple[DataFile, ...]:
        return self.train + self.dev + self.test

    def fetch(self, file: DataFile) -> Path:
        return file.fetch(lambda download: self._dataset([DataFile(str(download))]))

    def load(self) -> Splits:
        for file in self.files:
            if not file.present:
                self.fetch(file)
        train = self._dataset(self.train)
        if not self.test:
            return _three_ways(train)
        test = self._dataset(self.test)
        if not self.dev:
            return Splits(*hold_out(train, seed=0), test)
        return Splits(train, self._dataset(self.dev), test)

    def _dataset(self, files: Sequence[DataFile]) -> Dataset:
        a: list[str] = []
        b: list[str] = []
        labels, lines, genres, queries = [], [], [], []
        # A text that recurs, as a query or a premise does, is kept once.
        firsts: dict[str, str] = {}
        seconds: dict[str, str] = {}
        for file in files:
            for row in self.rows(file):
                a.append(firsts.setdefault(row.a, row.a))
                b.append(seconds.setdefault(row.b, row.b))
                labels.append(sys.intern(row.label.strip()))
                lines.append(row.line)
                queries.append(row.query or a[-1])
                genres += [file.genre] if file.genre else []
        if not labels:
            raise InputError(f"{files[0].path} holds no labelled pairs")
        source = files[0].name if len(files) == 1 else f"a file of {self.name}"
        pairs = Pairs(a, b, source=f"{source}, line", lines=np.array(lines))
        data = labelled(pairs, labels, self.target, queries)
        return replace(data, genres=np.array(genres) if genres else None)

    def rows(self, file: DataFile) -> Iterator[Row]:
        try:
            yield from self.read(file.lines())
        except FormatError as error:
            raise InputError(f"{file.path}, {error}") from None
        except UnicodeDecodeError:
            raise InputError(f"{file.path} is not UTF-8 text") from None


def _three_ways(data: Dataset) -> Splits:
    test, dev, *train = folds(data, 5, seed=0)
    return Splits(data.take(np.sort(np.concatenate(train))), data.take(dev), data.take(test))

"""Where a catalogue lies, which decides what the picture names in it refer to."""

import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize
from urllib.parse import unquote, urljoin

from emile.loaders.addresses import is_url, name_in
from emile.loaders.formats import PICTURE_SUFFIXES
from emile.loaders.records import PictureRef

PICTURE_FOLDERS = ("images", "pictures", "photos", "img")


class Place(ABC):
    named_origin: str | None = None  # as on PictureRef

    def picture(self, written: str) -> PictureRef:
        """What a path or URL refers to, whether or not anything is there."""
        if is_url(written):
            return PictureRef(written, name_in(written), named_origin=self.named_origin)
        return self.find(written) or self._as_written(written)

    def find(self, written: str) -> PictureRef | None:
        """The file that a path names, if it can be seen to be there."""
        return None

    @abstractmethod
    def _as_written(self, written: str) -> PictureRef: ...


class OnTheWeb(Place):
    def __init__(self, url: str, named_origin: str) -> None:
        self.url, self.named_origin = url, named_origin

    def _as_written(self, written: str) -> PictureRef:
        try:
            url = urljoin(self.url, written.replace("\\", "/"))
        except ValueError:
            url = written
        return PictureRef(url, name_in(url), named_origin=self.named_origin)


class Listing:
    """The names in one folder, found also under the spellings that another system takes for the same."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._alike: dict[str, list[str]] = defaultdict(list)
        self._stems: dict[str, list[str]] = defaultdict(list)
        for name in self._names:
            self._alike[folded := _folded(name)].append(name)
            if folded.endswith(PICTURE_SUFFIXES):
                self._stems[folded.rpartition(".")[0]].append(name)

    def match(self, name: str, or_stem: bool) -> str | None:
        if name in self._names:
            return name
        folded = _folded(name)
        names = self._alike.get(folded, [])
        if len(names) > 1:  # files that differ only in case are different pictures
            names = [other for other in names if normalize("NFC", other) == normalize("NFC", name)]
        elif not names and or_stem:
            names = sorted(self._stems.get(folded, []))[:1]
        return names[0] if len(names) == 1 else None


class Tree(ABC):
    """Folders of files, with paths written the POSIX way."""

    named_origin: str | None = None

    @abstractmethod
    def listing(self, folder: str) -> Listing: ...

    @abstractmethod
    def ref(self, path: str) -> PictureRef: ...


class Disk(Tree):
    def __init__(self) -> None:
        self._cached = lru_cache(maxsize=1024)(self._read)

    def listing(self, folder: str) -> Listing:
        return self._cached(folder)

    def ref(self, path: str) -> PictureRef:
        return PictureRef(os.path.normpath(path), posixpath.basename(path))

    @staticmethod
    def _read(folder: str) -> Listing:
        try:
            return Listing(os.listdir(folder or "/"))  # noqa: PTH208
        except (OSError, ValueError):
            return Listing(())


class Zipped(Tree):
    def __init__(self, location: str, members: Iterable[str], named_origin: str | None) -> None:
        self.location, self.members, self.named_origin = location, list(members), named_origin
        folders = defaultdict(set)
        for path in self.members:
            while path.strip("/"):
                path, name = posixpath.split(path)
                folders[path].add(name)
        self._listings = {folder: Listing(names) for folder, names in folders.items()}

    def listing(self, folder: str) -> Listing:
        return self._listings.get(folder) or Listing(())

    def ref(self, path: str) -> PictureRef:
        return PictureRef(f"{self.location}!{path}", posixpath.basename(path), named_origin=self.named_origin)


class InFolder(Place):
    """A folder on disk or in an archive. No path leads out of an archive."""

    def __init__(self, tree: Tree, folder: str) -> None:
        self.tree, self.folder, self.named_origin = tree, folder, tree.named_origin

    def find(self, written: str) -> PictureRef | None:
        path = _path_in(written)
        parts = path.split("/")
        if _is_absolute(path):
            # It may be another machine's, with the pictures since copied along with the catalogue.
            found = self._follow("/", parts) if path[0] == "/" else self._follow(f"{parts[0]}/", parts[1:])
            attempts = [parts[start:] for start in range(1, len(parts))]
        else:
            found = self._follow(self.folder, parts)
            attempts = [unquote(path).split("/")] if "%" in path else []
        attempts += [[folder, *parts] for folder in PICTURE_FOLDERS if len(parts) == 1]
        found = found or next(filter(None, (self._follow(self.folder, attempt) for attempt in attempts)), None)
        return self.tree.ref(found) if found else None

    def _follow(self, folder: str, parts: list[str]) -> str | None:
        for number, part in enumerate(parts, 1):
            if part == "..":
                folder = posixpath.dirname(folder)
            elif part not in {"", "."}:
                name = self.tree.listing(folder).match(part, or_stem=number == len(parts))
                if name is None:
                    return None
                folder = posixpath.join(folder, name)
        return folder

    def _as_written(self, written: str) -> PictureRef:
        path = _path_in(written)
        return self.tree.ref(path if _is_absolute(path) else posixpath.join(self.folder, path))


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()


def _is_absolute(path: str) -> bool:
    return path[:1] == "/" or path[1:3] == ":/"


def _path_in(written: str) -> str:
    if written[:5].lower() == "file:":
        written = re.sub(r"^/(?=\w:)", "", unquote(re.sub(r"^file:(?://(?:localhost)?)?", "", written, flags=re.I)))
    return written.replace("\\", "/")

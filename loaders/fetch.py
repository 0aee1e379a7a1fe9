"""Turns a reference to a picture into a file on this machine."""

import hashlib
import io
import json
import os
import stat
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from emile.loaders.addresses import is_url, name_in, trusted_origin
from emile.loaders.archives import Archive, open_archive, split_member
from emile.loaders.formats import PICTURE_FORMATS, PICTURE_SUFFIXES, format_of, not_a_picture
from emile.loaders.image_service import image_url
from emile.loaders.records import PictureRef
from emile.ontology.errors import InputError, LibraryError

if TYPE_CHECKING:
    from emile.loaders.web import Web

MAX_INFO_BYTES = 1 << 20
ABANDONED_SECONDS = 3600  # a partial file as old as this was left by a run that was killed


class Downloader:
    """Keeps downloads and zip members under one folder. Threads may share it."""

    def __init__(self, folder: Path, allow_private: bool = False) -> None:
        self.folder, self.allow_private = folder.absolute(), allow_private
        self._locks = [threading.Lock() for _ in range(256)]
        self._client: Web | None = None
        self._client_lock = threading.Lock()
        for partial in self.folder.glob("partial/*"):
            with suppress(OSError):
                if time.time() - partial.stat().st_mtime > ABANDONED_SECONDS:
                    partial.unlink()

    def fetch(self, ref: PictureRef) -> Path:
        """A local file as it is; anything else is stored once. A folder that can't be written is a LibraryError."""
        inside = split_member(ref.location)
        if ref.named_origin is not None and not is_url(ref.location):
            raise InputError(ref.location, "refused: a remote document may name only http and https addresses")
        if inside and not os.path.lexists(ref.location):
            archive, name = self.archive(inside[0], ref.named_origin), inside[1]
            member = archive.member(name)
            path = self._path(name, ref.location, member.CRC, member.file_size)
            return self._store(path, lambda file: file.writelines(archive.blocks(name)))
        if is_url(ref.location):
            return self._store(self._url_path(ref), lambda file: self._download_picture(ref, file))
        return _regular_file(ref.location)

    def archive(self, location: str, named_origin: str | None = None) -> Archive:
        """Open a zip file, here or on the web."""
        remote = PictureRef(location.partition("#")[0], "", named_origin=named_origin)
        return open_archive(self.fetch(remote) if is_url(location) else _regular_file(location), location)

    def document(self, url: str, named_origin: str | None = None) -> tuple[Path, str]:
        """Whatever an address holds, and the address after redirects. Catalogues change, so they are fetched anew."""
        path = self._url_path(PictureRef(url, "", named_origin=named_origin))
        final = [url]
        keep = path.exists() and format_of(path) in {*PICTURE_FORMATS, "zip"}
        self._store(path, lambda file: final.append(self._web.get(url, named_origin, file)), keep)
        return path, final[-1]

    @property
    def _web(self) -> "Web":
        from emile.loaders.web import Web

        with self._client_lock:
            self._client = self._client or Web(self.allow_private)
            return self._client

    def _url_path(self, ref: PictureRef) -> Path:
        # Trust is part of the key, so that a stranger's link can't read what the user's own link fetched.
        trusted = trusted_origin(ref.location, ref.named_origin)
        return self._path(name_in(ref.location), ref.location.partition("#")[0], ref.service, trusted)

    def _path(self, name: str, *key: object) -> Path:
        digest, suffix = hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32], Path(name).suffix.lower()
        return self.folder / digest[:2] / (digest + (suffix if suffix in PICTURE_SUFFIXES else ""))

    def _store(self, path: Path, write: Callable[[IO[bytes]], object], keep: bool = True) -> Path:
        with self._locks[int(path.parent.name, 16)]:
            if keep and path.exists():
                return path
            try:
                (self.folder / "partial").mkdir(parents=True, exist_ok=True)
                partial = self.folder / "partial" / uuid.uuid4().hex
                try:
                    with partial.open("wb") as file:
                        write(file)
                        file.flush()
                        os.fsync(file.fileno())
                    path.parent.mkdir(exist_ok=True)
                    return partial.replace(path)
                finally:
                    partial.unlink(missing_ok=True)
            except OSError as error:
                raise LibraryError(f"cannot write to {self.folder}: {error.strerror or error}") from error

    def _download_picture(self, ref: PictureRef, file: IO[bytes]) -> None:
        if ref.service:
            try:
                return self._download(self._sized_url(ref), ref, file)
            except InputError:
                # Manifests outlive their image services, and the plain address often still works.
                if ref.location == ref.service:
                    raise
        return self._download(ref.location, ref, file)

    def _download(self, url: str, ref: PictureRef, file: IO[bytes]) -> None:
        self._web.get(url, ref.named_origin, file)
        file.flush()
        # A login or error page sent as a success must not be kept in the picture's place for ever.
        if (found := format_of(Path(file.name))) in {"empty", "web page", "JSON", "XML"}:
            raise InputError(url, not_a_picture(found))

    def _sized_url(self, ref: PictureRef) -> str:
        url, body = f"{ref.service}/info.json", io.BytesIO()
        self._web.get(url, ref.named_origin, body, MAX_INFO_BYTES)
        with suppress(ValueError, RecursionError):
            if isinstance(info := json.loads(body.getvalue()), dict):
                return image_url(ref.service, info)
        raise InputError(url, "not the description of a IIIF image")


def _regular_file(location: str) -> Path:
    path = Path(location)
    try:
        mode = path.stat().st_mode
    except (OSError, ValueError) as error:
        raise InputError(location, getattr(error, "strerror", None) or str(error)) from error
    if not stat.S_ISREG(mode):
        raise InputError(location, "a folder, not a file" if stat.S_ISDIR(mode) else "not a regular file")
    return path

"""Reads zip files. A member's name is only ever a key, never a path to write to."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from emile.ontology.errors import InputError

MAX_MEMBER_BYTES = 4 << 30
MAX_RATIO = 100  # pictures hardly compress, and tables about tenfold
ANY_RATIO_BYTES = 100 << 20
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


def split_member(location: str) -> tuple[str, str] | None:
    """The archive and the member in `archive.zip!member`."""
    found = re.fullmatch(r"(.*?\.zip)!(.+)", location, re.I | re.S)
    return (found[1], found[2]) if found else None


class Archive:
    """An open zip file, which threads may share."""

    def __init__(self, path: Path, location: str) -> None:
        self.location = location
        try:
            self._zip = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError(location, f"truncated, damaged or not a zip file ({error})") from error
        self.members = {_name(member): member for member in self._zip.infolist() if not _name(member).endswith("/")}
        _refuse_bomb(location, sum(member.file_size for member in self.members.values()), path.stat().st_size)

    def member(self, name: str) -> zipfile.ZipInfo:
        location = f"{self.location}!{name}"
        if name not in self.members:
            raise InputError(location, "no such file in the archive")
        member = self.members[name]
        if member.flag_bits & _ENCRYPTED:
            raise InputError(location, "locked with a password; unpack the archive first")
        if member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            # zipfile puts no bound on what one block of the other methods unpacks to.
            raise InputError(location, "compressed by a method other than Deflate; unpack the archive first")
        if member.file_size > MAX_MEMBER_BYTES:
            raise InputError(
                location, f"larger than the limit of {MAX_MEMBER_BYTES >> 30} GB; unpack the archive first"
            )
        _refuse_bomb(location, member.file_size, member.compress_size)
        return member

    def blocks(self, name: str) -> Iterator[bytes]:
        """A member's bytes. zipfile stops at the size that the member declares, and checks its CRC."""
        try:
            with self._zip.open(self.member(name)) as file:
                yield from iter(lambda: file.read(1 << 20), b"")
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, ValueError) as error:
            raise InputError(f"{self.location}!{name}", f"damaged in the archive ({error})") from error


def open_archive(path: Path, location: str) -> Archive:
    """The archive as it is now. Its directory is read once, not once for every member."""
    try:
        status = path.stat()
        return _opened(path, location, status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise InputError(location, error.strerror or str(error)) from error


@lru_cache(maxsize=4)
def _opened(path: Path, location: str, _mtime_ns: int, _size: int) -> Archive:
    return Archive(path, location)


def _name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./")


def _refuse_bomb(location: str, unpacked_bytes: int, packed_bytes: int) -> None:
    if unpacked_bytes > max(ANY_RATIO_BYTES, MAX_RATIO * packed_bytes):
        cause = f"refused as a zip bomb: it unpacks to {unpacked_bytes >> 20:,} MB, over {MAX_RATIO} times its size"
        raise InputError(location, cause)

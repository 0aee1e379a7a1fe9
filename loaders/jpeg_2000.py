"""JPEG 2000, which the libvips wheels don't read, through Pillow."""

import mmap
import re
import struct
from pathlib import Path

from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

_CODESTREAM = b"\xff\x4f\xff\x51"
_CODING_STYLE = 0xFF52


class ReducedJpeg2000(Jpeg2KImageFile):
    """Adds what Pillow's reader leaves out: the ICC profile, and how many times the picture can be halved."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            position = data.find(_CODESTREAM, max(data.find(b"jp2c" + _CODESTREAM, 0, 1 << 24), 0))
            if position < 0:
                raise EOFError("it has no picture data")
            profile = b""
            if box := re.search(rb"(....)colr[\x02\x03]..", data[:position], re.S):
                profile = data[box.end() : box.start() + int.from_bytes(box[1])]
            position += 2
            while (segment := struct.unpack_from(">HH5xB", data, position))[0] != _CODING_STYLE:
                position += 2 + segment[1]
        super().__init__(path)
        self.levels: int = segment[2]
        self.info["icc_profile"] = profile

    def reduce_towards(self, side: int) -> int:
        """Choose the smallest level that still has this longest side, and return its number."""
        level = min(max((max(self.size) // side).bit_length() - 1, 0), self.levels)
        # Pillow rounds the reduced size to the nearest pixel, but the decoder rounds up and then finds no room.
        width, height = (-(-length >> level) << level for length in self.size)
        self._size, self.reduce = (width, height), level
        return level

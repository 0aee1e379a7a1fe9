"""Pictures at the sizes that pages show, and details of them. A picture is named by its hash, never by a path."""

import base64
import io
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Semaphore

import numpy as np
from PIL import Image

from emile.kg.pictures import get_observations, get_picture, picture_path
from emile.kg.store import Store
from emile.loaders.pictures import decode
from emile.ontology.drafts import drafted
from emile.ontology.errors import InputError
from emile.ontology.values import Box

SIDES_PX = {"small": 560, "medium": 1600, "large": 4000}
LEAST_DETAIL_PX = 200
MARGIN = 0.08  # of a box, so that a detail is seen in its place
HEAT_PX = 112
_DECODING = Semaphore(2)  # a huge scan takes hundreds of megabytes

# The address of a picture, given its id and either one of SIDES_PX or the box of a detail.
Source = Callable[[str, str | Box], str]


def served(picture: str, cut: str | Box) -> str:
    return f"/pictures/{picture}/{_name(cut)}.jpg"


def embedded(store: Store) -> Source:
    """For a page that must hold its own pictures. One whose file is lost gives an empty address."""

    @lru_cache(maxsize=64)
    def source(picture: str, cut: str | Box) -> str:
        found = jpeg(store, picture, _name(cut))
        return _data("jpeg", found) if found else ""

    return source


def jpeg(store: Store, picture: str, name: str) -> bytes | None:
    """None unless the library has that picture and, for a detail, saw something in that very box."""
    if get_picture(store, picture) is None:
        return None
    box = None
    if name not in SIDES_PX:
        box = next((o.box for o in get_observations(store, picture) if o.box and _name(o.box) == name), None)
        if box is None:
            return None
    kept = store.folder / "index" / "pictures" / picture[:2] / f"{picture}-{name}.jpg"
    with suppress(OSError):
        return kept.read_bytes()
    if (image := _detail(store, picture, box) if box else _whole(store, picture, name)) is None:
        return None
    image.save(out := io.BytesIO(), "JPEG", quality=86)
    _keep(kept, out.getvalue())
    return out.getvalue()


def heat_image(heat: np.ndarray) -> str:
    """A veil to lay over the picture: dark where the map is cold, and glowing where it is hot."""
    level = Image.fromarray((heat * 255).astype(np.uint8)).resize((HEAT_PX, HEAT_PX), Image.Resampling.BICUBIC)
    stops = np.array([(12, 8, 36, 140), (120, 30, 100, 105), (240, 96, 24, 115), (255, 226, 90, 125)])
    ramp = [np.interp(np.arange(256), np.linspace(0, 255, len(stops)), channel) for channel in stops.T]
    level.putpalette(np.stack(ramp, axis=1).astype(np.uint8).tobytes(), "RGBA")
    level.save(out := io.BytesIO(), "PNG")
    return _data("png", out.getvalue())


def _name(cut: str | Box) -> str:
    return cut if isinstance(cut, str) else "_".join(f"{edge:.4f}" for edge in cut.xyxy)


def _whole(store: Store, picture: str, size: str) -> Image.Image | None:
    if path := picture_path(store, picture):
        with _DECODING, suppress(InputError):
            return decode(path, SIDES_PX[size]).image
    return None


def _detail(store: Store, picture: str, box: Box) -> Image.Image | None:
    """Cut from a kept copy, so that a huge scan is not decoded again for each."""
    is_tiny = max(box.x1 - box.x0, box.y1 - box.y0) * SIDES_PX["medium"] < LEAST_DETAIL_PX
    if (copy := jpeg(store, picture, "large" if is_tiny else "medium")) is None:
        return None
    whole = Image.open(io.BytesIO(copy))
    detail = whole.crop(box.grown(MARGIN).pixels(whole.size))
    detail.thumbnail((SIDES_PX["small"],) * 2)
    return detail


def _keep(path: Path, content: bytes) -> None:
    with suppress(OSError):  # someone else's library, or a full disk: the picture is served all the same
        path.parent.mkdir(parents=True, exist_ok=True)
        with drafted(path) as draft:
            draft.write_bytes(content)


def _data(format: str, content: bytes) -> str:
    return f"data:image/{format};base64,{base64.b64encode(content).decode()}"

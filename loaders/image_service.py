"""Chooses a size that a IIIF image server (Image API 1, 2 or 3) really has."""

import json
import math
import re
from typing import Any

from emile.loaders.nodes import listed, whole_number

WANTED_SIDE_PX = 1024


def image_url(service: str, info: dict[str, Any]) -> str:
    """The address of the whole picture, as small as will do and never enlarged. `info` is the service's info.json."""
    context, profile = json.dumps(info.get("@context")), listed(info.get("profile"))
    version = 3 if "image/3" in context or info.get("type") == "ImageService3" else 1 if "/1" in context else 2
    details = info | next((part for part in profile if isinstance(part, dict)), {})
    features = listed(details.get("supports")) + listed(details.get("extraFeatures"))
    scales = "sizeByW" in features or bool(re.search(r"level[1-9]", str(profile[:1])))
    width, height = whole_number(info.get("width")), whole_number(info.get("height"))
    max_width = whole_number(details.get("maxWidth")) or math.inf
    max_height = whole_number(details.get("maxHeight")) or max_width
    max_area = whole_number(details.get("maxArea")) or math.inf

    offered = (size for size in listed(info.get("sizes")) if isinstance(size, dict))
    sizes = sorted((whole_number(size.get("width")), whole_number(size.get("height"))) for size in offered)
    sizes = [(w, h) for w, h in sizes if 0 < w <= max_width and 0 < h <= max_height and w * h <= max_area]
    enough = [size for size in sizes if max(size) >= min(WANTED_SIDE_PX, max(width, height) or WANTED_SIDE_PX)]
    size = "max" if version == 3 else "full"
    if scales and width and height and not (enough and max(enough[0]) <= 2 * WANTED_SIDE_PX):
        limits = max_width / width, max_height / height, math.sqrt(max_area / (width * height))
        if (scale := min(WANTED_SIDE_PX / max(width, height), *limits)) < 1:
            size = f"{max(int(width * scale + 1e-9), 1)},"
    elif sizes:
        # A server of static files has each size under its canonical name only.
        w, h = enough[0] if enough else sizes[-1]
        size = f"{w},{h}" if version == 3 else "full" if w == width else f"{w},"
    return f"{service}/full/{size}/0/{'native' if version == 1 else 'default'}.jpg"

"""The closer look of the thorough effort: a pass of the encoder over each part where small things are likely."""

from dataclasses import replace

from emile.extractors.region_namer import RegionNamer
from emile.extractors.sight import Sight
from emile.ontology.values import Box, Observation

LOOKS = 3
SIDE = 0.5  # of the picture, each way


class CloserLook:
    def __init__(self, namer: RegionNamer) -> None:
        self.model, self._namer = namer.model, namer

    def observe(self, sight: Sight) -> list[Observation]:
        parts = _likely_parts(sight)
        crops = [sight.image.crop(part.pixels(sight.image.size)) for part in parts]
        best = {o.concept: o for o in sight.observations if o.extractor == "regions"}
        for part, crop, encoding in zip(parts, crops, sight.encoder.encode(crops), strict=True):
            for seen in self._namer.observe(Sight(crop, sight.encoder, encoding)):
                if seen.box and (seen.concept not in best or seen.confidence > best[seen.concept].confidence):
                    best[seen.concept] = replace(seen, extractor="closer", box=_within(part, seen.box))
        return [o for o in best.values() if o.extractor == "closer"]


def _likely_parts(sight: Sight) -> list[Box]:
    """Round the heads and hands of the largest people, then round the small symbols that are still in doubt."""
    people = sorted((p.box for p in sight.people if p.asserted and p.box), key=lambda box: -box.area)
    doubts = [o.box for o in sight.observations if o.extractor == "regions" and not o.asserted and o.box]
    centres = [(box.centre[0], box.y0 + (box.y1 - box.y0) * 0.35) for box in people[:2]]
    centres += [box.centre for box in doubts if box.area < SIDE**2 / 4]
    parts: list[Box] = []
    for centre in (*centres, (0.5, 0.5)):
        x, y = (min(max(middle - SIDE / 2, 0.0), 1 - SIDE) for middle in centre)
        part = Box.clipped(x, y, x + SIDE, y + SIDE)
        if all(part.iou(other) < 0.3 for other in parts):
            parts.append(part)
    return parts[:LOOKS]


def _within(part: Box, box: Box) -> Box:
    width, height = part.x1 - part.x0, part.y1 - part.y0
    return Box.clipped(
        part.x0 + box.x0 * width, part.y0 + box.y0 * height, part.x0 + box.x1 * width, part.y0 + box.y1 * height
    )

"""Boxes and outlines in the coordinates of a picture or of a IIIF canvas."""

from collections.abc import Sequence
from typing import NamedTuple

from emile.kg.artworks import View
from emile.kg.store import Store
from emile.ontology.regions import Ring
from emile.ontology.values import Box


class Frame(NamedTuple):
    """Where a picture lies on its target, and the target's size if that is known."""

    xywh: tuple[int, ...]
    target_wh: tuple[int, int] | None

    @property
    def fills(self) -> bool:
        return self.xywh == (0, 0, *(self.target_wh or ()))

    def fragment(self, box: Box) -> str:
        x, y, width, height = self.xywh
        left, top, right, bottom = box.pixels((width, height))
        return f"xywh={x + left},{y + top},{right - left},{bottom - top}"

    def svg(self, outline: Sequence[Ring]) -> str:
        """One path with no style or transform, as the Web Annotation model asks, over the whole target."""
        left, top, width, height = self.xywh
        rings = (" L".join(f"{left + x * width:.1f},{top + y * height:.1f}" for x, y in ring) for ring in outline)
        path, size = " ".join(f"M{ring} Z" for ring in rings), self.target_wh
        view_box = f" viewBox='0 0 {size[0]} {size[1]}'" if size else ""
        return f"<svg xmlns='http://www.w3.org/2000/svg'{view_box}><path d='{path}'/></svg>"


def picture_frame(store: Store, view: View) -> Frame:
    [size_wh] = store.rows("SELECT width, height FROM picture WHERE id = ?", view.picture)
    return Frame((0, 0, *size_wh), size_wh)


def canvas_frame(view: View) -> Frame | None:
    """A picture fills its canvas, unless the manifest paints it on a part."""
    size_wh = (view.canvas_width, view.canvas_height) if view.canvas_width and view.canvas_height else None
    cells = view.canvas.partition("#xywh=")[2].split(",")
    if len(cells) == 4 and all(map(str.isdecimal, cells)):
        return Frame(tuple(map(int, cells)), size_wh)
    return Frame((0, 0, *size_wh), size_wh) if size_wh else None

"""What the geometry of a body's landmarks says about its pose."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from emile.ontology.values import Box

# MediaPipe's landmark numbers, left then right.
NOSE = 0
EARS, SHOULDERS, ELBOWS, WRISTS, FINGERS = [7, 8], [11, 12], [13, 14], [15, 16], [19, 20]
HIPS, KNEES, ANKLES = [23, 24], [25, 26], [27, 28]
BONES = (
    (11, 12), (11, 13), (13, 15), (12, 14), (14, 16), (11, 23), (12, 24), (23, 24), (23, 25), (25, 27), (24, 26),
    (26, 28),
)  # fmt: skip
CLEAR = 0.5  # the visibility from which a limb is drawn


@dataclass(frozen=True)
class Body:
    person: int
    box: Box
    points: np.ndarray  # (33, 2) in pixels
    visibility: np.ndarray
    size_wh: tuple[int, int]

    def landmarks(self) -> list[list[float]]:
        """x and y in fractions of the picture, and visibility."""
        return np.column_stack([self.points / np.array(self.size_wh), self.visibility]).round(3).tolist()

    def middle(self, marks: list[int]) -> np.ndarray:
        return self.points[marks].mean(0)

    @cached_property
    def torso(self) -> float:
        """The unit of all distances. A half-length figure has no hips to measure, so the shoulders set a floor."""
        return max(_apart(self.middle(SHOULDERS), self.middle(HIPS)), _apart(*self.points[SHOULDERS]), 1.0)

    @cached_property
    def hands(self) -> np.ndarray:
        return (self.points[WRISTS] + self.points[FINGERS]) / 2

    def shows(self, marks: list[int], margin: float = 0.1) -> bool:
        """Whether the landmarks lie on the person. MediaPipe also guesses at limbs that the frame cuts off."""
        left, top, right, bottom = self.box.grown(margin).pixels(self.size_wh)
        return bool(((self.points[marks] >= (left, top)) & (self.points[marks] <= (right, bottom))).all())

    def clarity(self, marks: list[int]) -> float:
        return float(self.visibility[marks].mean())

    def fills_its_box(self) -> bool:
        """False where MediaPipe took the child on a lap, or a neighbour, for the person."""
        left, top, right, bottom = self.box.pixels(self.size_wh)
        span = np.ptp(self.points.clip((left, top), (right, bottom)), axis=0).max()
        return self.shows([NOSE, *SHOULDERS]) and span >= 0.55 * max(right - left, bottom - top)

    def is_same_as(self, other: "Body") -> bool:
        return _apart(self.points[NOSE], other.points[NOSE]) < 0.2 * min(self.torso, other.torso)

    def faces(self, other: "Body") -> bool:
        return bool((self.points[NOSE, 0] - self.middle(EARS)[0]) * (other.points[NOSE, 0] - self.points[NOSE, 0]) > 0)


def limbs(landmarks: str) -> list[tuple[float, float, float, float]]:
    """The two ends of each limb that is clear in a pose's `detail`."""
    points = json.loads(landmarks)
    ends = [(points[a], points[b]) for a, b in BONES]
    return [(a[0], a[1], b[0], b[1]) for a, b in ends if min(a[2], b[2]) >= CLEAR]


def postures(body: Body) -> Iterator[tuple[str, float]]:
    """Each pose that the body may be in, and how clearly the landmarks that decide it were seen."""
    yield from _arms(body)
    yield from _stance(body)


def joint_postures(bodies: Sequence[Body]) -> Iterator[tuple[str, float, Box, Body]]:
    """Poses of two people: the pose, its clarity, a box round both, and the one who acts."""
    for one, other in permutations(bodies, 2):
        unit = (one.torso + other.torso) / 2
        corners = np.array([one.box.xyxy, other.box.xyxy])
        both = Box(*corners[:, :2].min(0).tolist(), *corners[:, 2:].max(0).tolist())
        gap = min(_apart(mine, theirs) for mine in one.hands for theirs in other.hands)
        if one.person < other.person and gap < 0.25 * unit and one.faces(other) and other.faces(one):
            yield "joined_hands", min(one.clarity(WRISTS), other.clarity(WRISTS)), both, one
        for wrist, hand in zip(WRISTS, one.hands, strict=True):
            across, down = (hand - other.points[NOSE]) / other.torso
            if abs(across) < 0.35 and -0.9 < down < -0.2 and one.shows([wrist], margin=0.2):
                yield "hands_over_head", one.clarity([wrist]), both, one
                break


def _arms(body: Body) -> Iterator[tuple[str, float]]:
    chest = body.middle(SHOULDERS)
    out = []
    for shoulder, elbow, wrist in zip(SHOULDERS, ELBOWS, WRISTS, strict=True):
        across, down = (body.points[wrist] - body.points[shoulder]) / body.torso
        reaches = abs(body.points[wrist, 0] - chest[0]) > 0.65 * body.torso or down < -0.35
        straight = _angle(*body.points[[shoulder, elbow, wrist]]) > 105
        if body.shows([wrist]) and reaches and straight and down < 1.5 * abs(across):
            out.append(wrist)
    if out:
        yield ("one_hand_extended", "both_arms_extended")[len(out) - 1], body.clarity(out)
    elif body.shows(WRISTS) and _apart(*body.hands) < 0.25 * body.torso:
        raised = body.hands[:, 1].mean() < body.middle(ELBOWS)[1] + 0.05 * body.torso
        if raised and _apart(body.hands.mean(0), chest) < 0.9 * body.torso:
            yield "praying", body.clarity(WRISTS)


def _stance(body: Body) -> Iterator[tuple[str, float]]:
    if not body.shows(HIPS):
        return
    if _tilt(body.middle(SHOULDERS), body.middle(HIPS)) > 55:
        yield "lying", body.clarity(SHOULDERS + HIPS)
    elif body.shows(KNEES):
        thigh, shin = (
            np.mean([_tilt(*body.points[list(ends)]) for ends in zip(upper, lower, strict=True)])
            for upper, lower in ((HIPS, KNEES), (KNEES, ANKLES))
        )
        drop = (body.middle(KNEES) - body.middle(HIPS))[1] / body.torso
        feet = (body.middle(ANKLES) - body.middle(KNEES))[1] / body.torso
        if drop > 0.35 and (shin > 50 or feet < 0.3):
            yield "kneeling", body.clarity(KNEES)
        elif thigh > 38 or drop < 0.5:
            yield "seated", body.clarity(KNEES)
        elif body.shows(ANKLES):
            yield "standing", body.clarity(KNEES + ANKLES)


def _apart(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.linalg.norm(one - other))


def _tilt(upper: np.ndarray, lower: np.ndarray) -> float:
    """Degrees from hanging straight down."""
    across, down = lower - upper
    return float(np.degrees(np.arctan2(abs(across), down)))


def _angle(one: np.ndarray, joint: np.ndarray, other: np.ndarray) -> float:
    cosine = (one - joint) @ (other - joint) / max(_apart(one, joint) * _apart(other, joint), 1e-9)
    return float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))

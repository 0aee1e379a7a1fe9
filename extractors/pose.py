"""MediaPipe's landmarks on each person's crop, named as poses."""

import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from PIL import Image
from scipy.special import expit

from emile.extractors.concept_prompts import embed_concepts
from emile.extractors.postures import Body, joint_postures, postures
from emile.extractors.sight import Sight
from emile.extractors.weight_files import WeightFile, WeightFolders
from emile.ontology.values import Box, Channel, Kind, Observation
from emile.ontology.vocabulary import Vocabulary

PEOPLE = 4  # the largest that are sure; each costs a seventeenth of an encoder pass
LEAST_AREA = 0.02
CROP_PX = 256
LEAST_CONFIDENCE = 0.1
SCALE = 30


class Landmarker:
    def __init__(self) -> None:
        with _native_logs_hidden():
            from mediapipe.python.solutions.pose import Pose

            # Only complexity 1 is in the package; MediaPipe would download the others.
            self._model: Any = Pose(static_image_mode=True, model_complexity=1, min_detection_confidence=0.3)
            blank = np.zeros((CROP_PX, CROP_PX, 3), np.uint8)
            self._model.process(blank)
            # The first body that a process finds brings one more note. This model finds one in anything.
            with Pose(static_image_mode=True, min_detection_confidence=0, min_tracking_confidence=0) as credulous:
                credulous.process(blank)
        self._one_at_a_time = threading.Lock()

    def bodies(self, image: Image.Image, people: list[Observation]) -> list[Body]:
        """One for each chosen person in whom MediaPipe finds a body that is that person's own."""
        chosen = [(p.box, p.person or 0) for p in people if p.asserted and p.box and p.box.area >= LEAST_AREA]
        bodies: list[Body] = []
        for box, number in sorted(chosen, key=lambda pair: -pair[0].area)[:PEOPLE]:
            body = self._body(image, box, number)
            if body and body.fills_its_box() and not any(body.is_same_as(other) for other in bodies):
                bodies.append(body)
        return bodies

    def _body(self, image: Image.Image, box: Box, number: int) -> Body | None:
        left, top, right, bottom = box.grown(0.1).pixels(image.size)
        crop = image.crop((left, top, right, bottom))
        side = max(crop.size)
        square = Image.new("RGB", (side, side))  # padded, so that neighbours stay out and angles stay true
        dx, dy = (side - crop.width) // 2, (side - crop.height) // 2
        square.paste(crop, (dx, dy))
        pixels = np.asarray(square.resize((CROP_PX, CROP_PX)))
        with self._one_at_a_time:
            found = self._model.process(pixels).pose_landmarks
        if not found:
            return None
        marks = np.array([(m.x * side + left - dx, m.y * side + top - dy, m.visibility) for m in found.landmark])
        return Body(number, box, marks[:, :2], marks[:, 2], image.size)


_landmarker = cache(Landmarker)


class PoseReader:
    """Geometry proposes a pose. A logistic model says how likely it is right, from how clear the landmarks are
    and how much the person's embedding is like the pose's description."""

    def __init__(self, vocabulary: Vocabulary, folders: WeightFolders) -> None:
        from importlib.metadata import version

        poses = vocabulary.of_kind(Kind.POSE)
        prompts = embed_concepts(vocabulary, poses, folders.encoder)
        self._prompts = dict(zip((pose.id for pose in poses), prompts - prompts.mean(0), strict=True))
        self._file: WeightFile | None = folders.find("poses")
        self._landmarker = _landmarker()
        self.model = f"mediapipe-{version('mediapipe')}+{self._file.version if self._file else 'rules'}"

    def proposals(self, sight: Sight) -> Iterator[tuple[str, Box, Body, np.ndarray]]:
        """Each pose that the geometry allows, with its box, its person and the features of the model."""
        bodies = self._landmarker.bodies(sight.image, sight.people)
        single = [(pose, clarity, body.box, body) for body in bodies for pose, clarity in postures(body)]
        for pose, clarity, box, body in (*single, *joint_postures(bodies)):
            if pose in self._prompts:
                likeness = SCALE * sight.people_embeddings[body.person] @ self._prompts[pose]
                yield pose, box, body, np.array([clarity, likeness, box.area**0.5, 1.0])

    def observe(self, sight: Sight) -> list[Observation]:
        found = []
        for pose, box, body, features in self.proposals(sight):
            if self._file and pose in self._file.notes["ids"]:
                confidence = expit(features @ self._file.arrays["weights"][self._file.notes["ids"].index(pose)])
                sure = bool(confidence >= self._file.notes["threshold"])
            else:  # uncalibrated, it stays a candidate
                confidence, sure = features[0] / 2, False
            if confidence >= LEAST_CONFIDENCE:
                landmarks = json.dumps(body.landmarks(), separators=(",", ":"))
                found.append(
                    Observation(
                        pose,
                        Channel.SEEN,
                        "pose",
                        self.model,
                        round(float(confidence), 4),
                        box,
                        body.person,
                        sure,
                        landmarks,
                    )
                )
        return found


@contextmanager
def _native_logs_hidden() -> Iterator[None]:
    """MediaPipe's C++ writes start-up notes straight to the process's stderr, and has no switch for it."""
    sys.stderr.flush()
    kept = os.dup(2)
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)

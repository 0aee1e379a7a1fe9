"""Runs the extractors of one effort over pictures, in order, from one pass of the encoder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PIL import Image

from emile.extractors.bearers import bearer
from emile.extractors.classifier import Classifier
from emile.extractors.encoding.encoder import Encoder, Encoding, encoder_called
from emile.extractors.hub import DEVICE
from emile.extractors.layout import Layout
from emile.extractors.pose import PoseReader
from emile.extractors.region_namer import KEPT, RegionNamer
from emile.extractors.sight import Extractor, Sight, as_stored
from emile.extractors.versions import pose_is_installed
from emile.extractors.weight_files import WeightFolders
from emile.ontology.values import Channel, Effort, Kind, Observation, Picture, Reading
from emile.ontology.vocabulary import PERSON, Vocabulary

AGREEING = 0.4  # the region namer's confidence that lets a detector's symbol be asserted
DETECTOR_SURE = 0.5


class Looker:
    """Loads the models once. To add an extractor, give it an `observe` method and add it to `extractors`.

    Several threads call `read` at once, so an extractor keeps no state, or guards it with a lock.
    """

    def __init__(
        self, vocabulary: Vocabulary, folders: WeightFolders, effort: Effort, detector: Path | None = None
    ) -> None:
        self.vocabulary, self.encoder = vocabulary, encoder_called(folders.encoder, fast=effort == Effort.FAST)
        # On a processor, a few hundred tokens fill a matrix product, and more only overflow the cache.
        self.batch = 32 if DEVICE.type == "cuda" else 2 if effort == Effort.FAST else 1
        classifier = Classifier(vocabulary, folders)
        self.detectors: list[Extractor] = []
        larger = encoder_called(folders.larger.encoder) if effort == Effort.THOROUGH and folders.larger else None
        self.extractors: list[Extractor] = [_Classifying(classifier, larger)]
        if effort != Effort.FAST:
            from emile.extractors.cam import CamCrops
            from emile.extractors.closer import CloserLook

            self.detectors = _detectors(vocabulary, folders, effort, detector)
            if vocabulary.of_kind(Kind.SYMBOL):
                namer = RegionNamer(vocabulary, folders)
                self.extractors += [namer, CamCrops(classifier, namer)]
                self.extractors += [CloserLook(namer)] if effort == Effort.THOROUGH else []
            if vocabulary.of_kind(Kind.POSE) and pose_is_installed():
                self.extractors += [PoseReader(vocabulary, folders)]
            self.extractors += [Layout(vocabulary)]

    def read(self, pictures: Sequence[Picture], images: Sequence[Image.Image]) -> list[Reading]:
        sights = map(self.see, images, self.encoder.encode(images))
        return list(map(Sight.reading, sights, pictures))

    def see(self, image: Image.Image, encoding: Encoding) -> Sight:
        sight = self.find_people(image, encoding)
        for extractor in self.extractors:
            sight.observations += extractor.observe(sight)
        sight.observations = self._tidied(sight)
        return sight

    def find_people(self, image: Image.Image, encoding: Encoding) -> Sight:
        """Run the detectors alone. The last one's people stand, numbered from the surest."""
        sight = Sight(image, self.encoder, encoding)
        people: list[Observation] = []
        for detector in self.detectors:
            found = detector.observe(sight)
            people = [o for o in found if o.concept == PERSON.id] or people
            sight.observations += [o for o in found if o.concept != PERSON.id]
        sight.observations += [replace(person, person=number) for number, person in enumerate(people)]
        return sight

    def _tidied(self, sight: Sight) -> list[Observation]:
        """Keep the surest symbols, give each to the person who bears it, and assert those that two extractors saw."""
        symbols: list[Observation] = []
        others: list[Observation] = []
        for o in sight.observations:
            is_symbol = o.channel == Channel.SEEN and self.vocabulary[o.concept].kind == Kind.SYMBOL
            (symbols if is_symbol else others).append(o)
        named = [o for o in symbols if o.extractor in {"regions", "closer"} and o.confidence >= AGREEING]
        for seen in sorted(symbols, key=lambda o: -o.confidence)[:KEPT]:
            if seen.extractor in {"yolo", "detr"} and seen.confidence >= DETECTOR_SURE:
                seen = replace(
                    seen, asserted=any(o.concept == seen.concept and _overlap(o, seen) >= 0.5 for o in named)
                )
            others.append(replace(seen, person=bearer(seen, sight.people)))
        return others


class _Classifying:
    def __init__(self, classifier: Classifier, larger: Encoder | None) -> None:
        self.model, self._classifier, self._larger = classifier.model, classifier, larger

    def observe(self, sight: Sight) -> list[Observation]:
        if self._larger:
            sight.larger = as_stored(self._larger.embed([sight.image])[0])
        return self._classifier.classify(sight.embedding, sight.people, sight.people_embeddings, sight.larger)


def _detectors(vocabulary: Vocabulary, folders: WeightFolders, effort: Effort, path: Path | None) -> list[Extractor]:
    from emile.extractors.detector import detr_detector, file_detector, token_detector

    file = folders.find("detector")
    found: list[Extractor] = [token_detector(file, folders.model_name(file), vocabulary)] if file else []
    if path:  # the user's own comes last; the built-in one stays for people if it has no such class
        own = file_detector(path, folders.encoder, vocabulary)
        return [own] if PERSON.id in own.concepts.values() else [*found, own]
    return [*found, detr_detector(vocabulary)] if effort == Effort.THOROUGH or not file else found


def _overlap(one: Observation, other: Observation) -> float:
    """The share of the smaller box that lies in the other."""
    if one.box is None or other.box is None:
        return 0.0
    return one.box.shared_area(other.box) / min(one.box.area, other.box.area)

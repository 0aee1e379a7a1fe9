"""`emile train parts`: from a folder of part-labelled drawings or photographs to a model and its scores."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from emile.extractors.model_files import SUFFIX
from emile.extractors.parts.backbone import Backbone
from emile.extractors.parts.correction import Anatomy
from emile.extractors.parts.course import Course
from emile.extractors.parts.marking import Answer, accuracy, answers, chosen_settings, overlaps
from emile.extractors.parts.model import PartsModel, Settings
from emile.extractors.parts.router import Router, summary
from emile.extractors.parts.teaching import default_epochs, teach
from emile.loaders.part_sets import UNKNOWN, Labelled, read_part_set
from emile.ontology.errors import InputError, UsageError
from emile.ontology.tables import column_key
from emile.ontology.values import Kind
from emile.ontology.wording import DRAWING
from emile.parts_models import keep
from emile.progress import Progress
from emile.shelf import Shelf


def train_parts(
    shelf: Shelf, data: Path, name: str, output: Path | None, epochs: int | None, seed: int, progress: Progress,
    names: Path | None = None,
) -> pd.DataFrame:  # fmt: skip
    """The scores are on the set's test pictures, or else on those that were held out."""
    if not (name := column_key(name or data.resolve().name)[:80]):
        raise UsageError("give the model a name with letters in it")
    if output and (output.suffix != SUFFIX or output.is_dir() or not output.parent.is_dir()):
        raise UsageError(f"{output}: a model's name must end in {SUFFIX}, and its folder must exist")
    if epochs is not None and epochs < 1:
        raise UsageError(f"the epochs must be at least 1, not {epochs}")
    pictures = read_part_set(data, names)
    _check_categories(shelf, pictures, data)
    if not output:
        shelf.created()  # now, rather than fail after the training
    backbone = Backbone()
    course = Course.of([one for one in pictures if not one.is_test], backbone, seed, progress.advance, progress.skip)
    model, held = fit_parts(course, backbone, epochs, seed, progress)
    with TemporaryDirectory() as folder:
        path = output or Path(folder) / f"model{SUFFIX}"
        model.write(path, {"made_by": f"emile train parts {data.resolve().name}"})
        model = PartsModel.read(path if output else keep(shelf, path, name))  # to score what is kept, as it is rounded
    state = "on" if model.settings.correction else "off, since it did not help on held-out drawings"
    progress.note(f"The correction is {state}. Use the model with `emile ingest --parts {output or name}`.")
    if tests := [one for one in pictures if one.is_test]:
        return scores(model, answers(model, tests, "Testing", progress.advance, progress.skip), "test")
    return scores(model, held, "held out")


def fit_parts(
    course: Course, backbone: Backbone, epochs: int | None, seed: int, progress: Progress
) -> tuple[PartsModel, list[Answer]]:
    """The model, and its answers for the held-out drawings on which its settings were chosen."""
    network = teach(course, epochs or default_epochs(course), seed, progress.advance)
    summaries = np.stack([summary(np.load(lesson.features)) for lesson in course.lessons])
    router = Router.fit(summaries, np.array([lesson.subject for lesson in course.lessons]))
    anatomies = {}
    for number, subject in enumerate(course.subjects):
        cells = (lesson.cells * (lesson.cells != UNKNOWN) for lesson in course.lessons if lesson.subject == number)
        anatomies[subject.key] = Anatomy.fit(cells, len(subject.parts))
    model = PartsModel(course.subjects, backbone, network, router, anatomies, Settings(course.patches))
    held = list(answers(model, course.held, "Choosing settings", progress.advance, progress.skip))
    return replace(model, settings=chosen_settings(model, held)), held


def scores(model: PartsModel, given: Iterable[Answer], split: str) -> pd.DataFrame:
    """A row for each style of drawing and category, and one for all categories, with and without the correction."""
    tallies: dict[tuple[str, bool, str], list[tuple[bool, np.ndarray]]] = defaultdict(list)
    for answer in given:
        routed = answer.parsing.subject.key == answer.subject.key
        for corrected in (False, True):
            parsing = model.corrected(answer.parsing, corrected * model.settings.tried_correction)
            tallies[answer.style, corrected, answer.subject.key].append((routed, answer.counts(parsing)))
    rows = []
    for style, corrected in dict.fromkeys(key[:2] for key in tallies):
        own = {key[2]: its for key, its in tallies.items() if key[:2] == (style, corrected)}
        totals = {category: np.sum([counts for _, counts in its], axis=0) for category, its in own.items()}
        for category in (*own, "all")[: None if len(own) > 1 else 1]:
            among = [category] if category in own else list(own)
            routes = [routed for key in among for routed, _ in own[key]]
            rows.append({
                "split": split, "drawings": style, "category": category, "count": len(routes),
                "correction": corrected, "in_use": corrected == bool(model.settings.correction),
                "router_right": np.mean(routes),
                "pixels_right": np.average([accuracy(totals[k]) for k in among], 0, [totals[k].sum() for k in among]),
                "mean_iou": np.nanmean(np.concatenate([overlaps(totals[k]) for k in among])),
                "parts_iou": np.nanmean(np.concatenate([overlaps(totals[k])[1:] for k in among])),
            })  # fmt: skip
    return pd.DataFrame(rows).round(4)


def _check_categories(shelf: Shelf, pictures: Sequence[Labelled], data: Path) -> None:
    trained = {one.category.key for one in pictures if not one.is_test}
    if untrained := {one.category.key for one in pictures} - trained:
        raise InputError(data, f"{min(untrained)} has test pictures, but none to train on")
    facets = {DRAWING, *(concept.group for concept in shelf.knowledge.vocabulary.of_kind(Kind.FACET))}
    if taken := trained & facets:
        raise InputError(data, f"the category {min(taken)} has the name of a facet; give it another in parts.csv")

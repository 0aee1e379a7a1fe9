"""The page that `emile show` prints."""

import shutil
import sys
import textwrap
from collections.abc import Iterator

from emile.cli.output import printable
from emile.explanation import GUESSES, HINTED, REASONS_AGAINST, REASONS_FOR, WORTH_A_GUESS, WORTH_COMPARING, Explanation
from emile.kg.findings import Sighting
from emile.ontology.values import Box, Claim, Kind
from emile.queries.explaining import percent


def print_explanation(reading: Explanation) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 120
    for line in map(printable, _lines(reading)):
        indent = " " * (len(line) - len(line.lstrip()) + 2)
        print(
            textwrap.fill(
                line, max(width, 40), subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
            )
        )


def _lines(reading: Explanation) -> Iterator[str]:
    work = reading.artwork
    yield ", ".join(filter(None, (work.title or reading.file or work.id, work.artist, work.date)))
    yield f"  id {work.id}; " + (", ".join(view.location for view in reading.views) or "no picture")
    yield from ("", reading.caption.label, "", "Who")
    yield from _subjects(reading, Kind.FIGURE)
    yield from (f"  {sentence}" for sentence in reading.explainer.text_verdict())
    yield from ("", "Scene")
    yield from _subjects(reading, Kind.SCENE)
    scenes = reading.of_kind(Kind.SCENE)
    if len(scenes) > 1 and scenes[0].confidence >= WORTH_COMPARING and scenes[0].source != "review":
        yield f"  {reading.explainer.difference(scenes[0].concept, scenes[1].concept)}"
    for heading, kind in (("Symbols", Kind.SYMBOL), ("Poses", Kind.POSE)):
        if shown := [c for c in reading.of_kind(kind) if c.confidence >= HINTED or c.source == "review"]:
            yield from ("", heading)
            for claim in shown:
                yield _headline(reading, claim)
                if claim.asserted and (meaning := reading.meaning(claim.concept)):
                    yield f"      {'stands' if meaning.concept else 'can stand'} for {meaning.text}" + (
                        f" ({meaning.context})" if meaning.context else ""
                    )
    for heading, lines in (("Facets", _facets), ("Figures", _people), ("Parts", _parts)):
        if section := list(lines(reading)):
            yield from ("", heading, *section)


def _facets(reading: Explanation) -> Iterator[str]:
    for name, claims in reading.facets.items():
        sure = [claim for claim in claims if claim.asserted]
        guesses = [] if sure else [claim for claim in claims if claim.confidence >= WORTH_COMPARING][:GUESSES]
        rejected = [claim for claim in claims if claim.concept in reading.decisions and not claim.asserted]
        yield f"  {name}" + ("" if sure else ": not sure" if guesses else ": unknown")
        yield from (f"  {_headline(reading, claim)}" for claim in (*sure, *guesses, *rejected))


def _people(reading: Explanation) -> Iterator[str]:
    for number, (seen, region, classes) in reading.numbered_people:
        grade = f"{region.grade}; " if region and region.grade else ""
        yield f"  {number}. {grade}{_where(reading, seen)}"
        yield from (f"      {s.concept.group}: {s.concept.label} ({_verdict(reading, s)})" for s in classes)


def _parts(reading: Explanation) -> Iterator[str]:
    labels = {part.concept.id: part.concept.label for part in reading.parts if not part.ruled_out}
    for part in reading.parts:
        touched = [labels[id_] for id_ in part.region.touches if id_ in labels] if part.region else []
        touches = f"; touches {', '.join(touched)}" if touched else ""
        yield f"  {part.concept.label}: {_verdict(reading, part)}; {_where(reading, part)}{touches}"


def _where(reading: Explanation, seen: Sighting) -> str:
    picture = f" of {reading.views[seen.view].name}" if len(reading.views) > 1 else ""
    return (_place(seen.box) if seen.box else "all") + picture


def _verdict(reading: Explanation, found: Claim | Sighting) -> str:
    decision = reading.decisions.get(found.concept if isinstance(found, Claim) else found.concept.id)
    if decision and decision.accepted == found.asserted:
        return f"{'accepted' if decision.accepted else 'rejected'} by {decision.who} on {decision.when[:10]}"
    return f"{percent(found.confidence)}, {'sure' if found.asserted else 'a guess'}"


def _subjects(reading: Explanation, kind: Kind) -> Iterator[str]:
    claims = reading.of_kind(kind)
    sure = [claim for claim in claims if claim.asserted]
    guesses = [claim for claim in claims if not claim.asserted and claim.confidence >= WORTH_A_GUESS][:GUESSES]
    if not sure:
        yield "  Not sure." if guesses else f"  No {kind} of the vocabulary is likely."
    for claim in (*sure, *guesses):
        yield _headline(reading, claim)
        pro, contra = reading.reasons(claim.concept)
        for term in (*pro[:REASONS_FOR], *contra[:REASONS_AGAINST]):
            yield f"    {term.value:+5.1f} {term.sentence}"
    yield from (_headline(reading, c) for c in claims if c.concept in reading.decisions and not c.asserted)


def _headline(reading: Explanation, claim: Claim) -> str:
    verdict = _verdict(reading, claim)
    if claim.source != "pixels" and percent(claim.confidence) != percent(claim.pixels_confidence):
        verdict += f" (from the picture alone, {percent(claim.pixels_confidence)})"
    return f"  {reading.label(claim.concept)}: {verdict}" + (f"; {_place(claim.box)}" if claim.box else "")


def _place(box: Box) -> str:
    x, y = box.centre
    words = f"{('upper', '', 'lower')[min(int(3 * y), 2)]} {('left', 'centre', 'right')[min(int(3 * x), 2)]}".strip()
    return f"{words} [{' '.join(f'{edge:.2f}' for edge in box.xyxy)}]"

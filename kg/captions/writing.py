"""Puts a work's facts into English."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from emile.kg.captions.facts import Facts, Guess, Someone
from emile.ontology.english import definite, listed, number, sentence
from emile.ontology.phrases import Use
from emile.ontology.values import Kind
from emile.ontology.wording import DRAWING, Wording, Words

NOTHING = "Nothing in this work has been identified."
UNKNOWN = "the subject has not been identified"
ALT_THINGS, LABEL_THINGS = 2, 4
MOST_NAMES, MOST_STRANGERS, MOST_BORNE, MOST_PARTS, MOST_IN_ORDER = 4, 3, 2, 6, 5
PLAIN_CONTEXT = 3  # words
_SUBJECTS = {Kind.FIGURE, Kind.SCENE, Kind.FACET, Kind.PART}


class Writer:
    """Writes one text. `stated` and `hedged` then hold the concepts that it rests on."""

    def __init__(self, wording: Wording, facts: Facts) -> None:
        self._wording, self._facts = wording, facts
        self.stated: dict[str, Words] = {}
        self.hedged: dict[str, Words] = {}

    def alt(self) -> str:
        clauses = [self._opening(brief=True)]
        if not self._facts.scene:
            clauses += [self._others(ALT_THINGS, only_usual=True), *self._subject_guesses(brief=True)]
        clauses += map(self._hedge, self._class_guesses(Use.PLACE)[:1])
        return _paragraph(clauses) or _paragraph((*self._classes(), self._parts())) or NOTHING

    def label(self) -> str:
        clauses = [self._opening(brief=False), *self._places(), self._whereabouts(), *self._subject_guesses(False)]
        clauses += [self._in_order(), *self._figure_classes(), self._others(LABEL_THINGS), self._scenery()]
        clauses += [self._parts(), *self._classes(), self._meaning()]
        said = (*self.stated.values(), *self.hedged.values())
        known = self._facts.cut_out or any(w.concept.kind in _SUBJECTS and w.use != Use.STORY for w in said)
        if any(clauses) and not known:
            clauses.append(UNKNOWN)
        return _paragraph(clauses) or NOTHING

    def _say(self, words: Words) -> str:
        self.stated[words.id] = words
        return words.phrase

    def _all(self, said: Iterable[Words]) -> str:
        return listed(map(self._say, said))

    def _guess(self, guess: Guess) -> str:
        self.hedged[guess.words.id] = guess.words
        return guess.words.phrase

    def _hedge(self, guess: Guess) -> str:
        return f"{'probably' if guess.probable else 'possibly'} {self._guess(guess)}"

    def _unsaid(self, some: Iterable[Words]) -> list[Words]:
        return [words for words in some if words.id not in self.stated]

    def _of_use(self, *uses: Use) -> list[Words]:
        return [words for words in self._facts.classes if words.use in uses]

    def _class_guesses(self, *uses: Use) -> list[Guess]:
        return [guess for use in uses for guess in self._facts.class_guesses if guess.words.use == use]

    def _opening(self, brief: bool) -> str:
        """The kind of picture and its subject, or what can be seen where no subject is sure."""
        facts, places = self._facts, self._of_use(Use.PLACE)
        subject = self._subject(brief)
        if facts.drawing and not subject:
            return self._say(facts.drawing)
        kind, its_words = ("", None) if places and subject else self._kind(bool(subject), brief)
        if places:  # first, where its name reads well with or without an article
            where = self._all(places)
            return f"{where}, with {subject}" if subject else f"{where}, in {kind}" if kind else where
        if not (who := subject or self._strangers(brief)):
            return self._sights(kind, its_words is None or its_words.use == Use.STORY or not its_words.link, brief)
        text = f"{kind} {(its_words and its_words.link) or 'with'} {who}" if kind else who
        if facts.setting:
            comma = "," * any(joint in text for joint in (" with ", " wearing ", ","))
            text += f"{comma} {facts.setting.link} {self._say(facts.setting)}"
        if not subject and len(facts.strangers) == len(facts.figure_guesses) == 1 and not facts.scene_guess:
            [guess] = facts.figure_guesses
            if facts.heads <= 1 or facts.strangers[0].words.id in guess.words.usual:
                text += f", {self._hedge(guess)}"
        return text

    def _kind(self, named: bool, brief: bool) -> tuple[str, Words | None]:
        """A named subject gains from "a landscape with" before it, but not from "a picture of"."""
        facts = self._facts
        guessed = facts.scene_guess or facts.figure_guesses
        for kind in self._of_use(Use.KIND, Use.STORY):
            if named:
                needless = bool(brief or kind.link or self.hedged or (facts.scene and facts.scene.link))
            else:
                needless = bool(guessed) and (kind.use == Use.STORY or (brief and not facts.strangers))
            if not needless and kind is not facts.drawing:
                return self._say(kind), kind
        for guess in self._class_guesses(Use.KIND, Use.STORY):
            fits = guess.words.concept.group != DRAWING or not facts.strangers
            if guess.probable and fits and not (named or guessed or self._of_use(Use.PLACE)):
                return self._hedge(guess), guess.words
        return "", None

    def _subject(self, brief: bool) -> str:
        facts = self._facts
        scene, guess = facts.scene, facts.scene_guess
        if scene:
            text, covered, link = self._say(scene), scene.covers, f" {scene.link}" if scene.link else ", with"
            if guess and scene.id in guess.words.covers:
                text, covered, link = f"{text}, {self._hedge(guess)}", covered | guess.words.covers, ", with"
        elif guess and facts.figures and ((brief and guess.probable) or _covers(guess.words, facts.figures)):
            text, covered, link = self._hedge(guess), guess.words.covers, ", with"
        elif len(facts.figures) == 1:
            return self._described(facts.figures[0], brief)
        else:
            return self._all(figure.words for figure in facts.figures[:MOST_NAMES])
        # In a label, those of whom there is more to say come in a sentence of their own.
        beside = [f.words for f in facts.figures if f.words.id not in covered and (brief or not _has_news(f))]
        if brief and scene and not scene.link:
            beside += [words for words in facts.things if words.id in scene.usual][: max(ALT_THINGS - len(beside), 0)]
        return f"{text}{link} {self._all(beside[:MOST_NAMES])}" if beside else text

    def _strangers(self, brief: bool) -> str:
        facts = self._facts
        if facts.cut_out or any(words.use != Use.CLASS for its in facts.classed for words in its):
            return self._census()
        if len(facts.strangers) == 1:
            return self._described(facts.strangers[0], brief)
        return self._all(stranger.words for stranger in facts.strangers[:MOST_STRANGERS])

    def _sights(self, kind: str, with_heads: bool, brief: bool) -> str:
        """For a work in which nobody can be named or described. A guess at its subject says more, and comes first."""
        facts = self._facts
        if facts.scene_guess or facts.figure_guesses:
            return kind
        shown = [*facts.things, *filter(None, [facts.setting]), *facts.scenery][: ALT_THINGS if brief else LABEL_THINGS]
        heads = ["people" if facts.heads > 1 else "a person"] * (with_heads and facts.heads > 0)
        sights = listed([*heads, *map(self._say, shown)])
        return f"{kind or 'a picture'} {'with' if kind and not heads else 'showing'} {sights}" if sights else kind

    def _census(self) -> str:
        figures = self._facts.classed
        if len(figures) == 1:
            return self._classed(figures[0])
        nouns = Counter(next((words for words in its if words.use == Use.SOMEONE), None) for its in figures)
        counts = [self._counted(words, count) for words, count in nouns.most_common() if words]
        if None not in nouns:
            return listed(counts)
        return f"{number(len(figures))} figures" + (f", among them {listed(counts)}" if counts else "")

    def _counted(self, words: Words, count: int) -> str:
        phrase = self._say(words)
        return phrase if count == 1 else f"{number(count)} {words.plural}"

    def _classed(self, classes: Sequence[Words]) -> str:
        noun = next((self._say(words) for words in classes if words.use == Use.SOMEONE), "a figure")
        return f"{noun} {self._all(words for words in classes if words.use == Use.MANNER)}".strip()

    def _described(self, someone: Someone, brief: bool) -> str:
        pose, worn, held = self._borne(someone, 1 if brief else MOST_BORNE)
        first, *rest = [*filter(None, (pose, worn and f"wearing {worn}", held and f"with {held}"))] or [""]
        return ", ".join([f"{self._say(someone.words)} {first}".strip(), *rest])

    def _borne(self, someone: Someone, most: int) -> tuple[str, str, str]:
        held = [*someone.having(Use.FEATURE)[:1], *someone.having(Use.THING)[:MOST_BORNE]]
        return self._all(someone.having(Use.MANNER)), self._all(someone.having(Use.WORN)[:most]), self._all(held)

    def _whereabouts(self) -> str:
        """Who is where, and with what."""
        facts = self._facts
        everyone = (facts.figures or facts.strangers)[:MOST_NAMES]
        if len(everyone) == 1 and everyone[0].words.id in self.stated and not facts.scene:
            return ""
        told = sorted(filter(_has_news, everyone), key=lambda someone: (not someone.side, someone.side))
        clauses = [self._clause(someone, turn) for turn, someone in enumerate(told)]
        if len(clauses) == 2 and not any("," in clause or " and " in clause for clause in clauses):
            return ", and ".join(clauses)
        return _paragraph(clauses)

    def _clause(self, someone: Someone, turn: int) -> str:
        words = someone.words
        said = (*self.stated.values(), *self.hedged.values())
        known = words.id in self.stated or any(words.id in other.covers for other in said)
        name = self._say(words)
        if known:
            name = words.short if words.concept.kind == Kind.FIGURE else definite(name)
        pose, worn, held = self._borne(someone, MOST_BORNE)
        is_, s = ("are", "") if words.many else ("is", "s")
        if pose or someone.side:
            if pose:
                start = f"{name} {is_} {'shown ' * pose.startswith('with ')}{pose} {someone.side}"
            else:
                start = f"{someone.side} {is_} {name}" if turn % 2 else f"{name} {is_} {someone.side}"
            return ", ".join(filter(None, (start.strip(), worn and f"wearing {worn}", held and f"with {held}")))
        shown = f"{is_} shown with {held}" if held else ""
        return f"{name} {listed(filter(None, (worn and f'wear{s} {worn}', shown)))}"

    def _in_order(self) -> str:
        figures = self._facts.classed
        kinds = {tuple(words.id for words in its if words.use in {Use.SOMEONE, Use.MANNER}) for its in figures}
        if self._facts.cut_out == len(figures) <= MOST_IN_ORDER and len(kinds) > 1:
            return f"in reading order, the figures are {listed(map(self._classed, figures))}"
        return ""

    def _others(self, most: int, only_usual: bool = False) -> str:
        facts = self._facts
        some = [words for words in self._unsaid(facts.things) if not only_usual or words.id in facts.usual][:most]
        if len(some) > 2:
            return f"other details include {self._all(some)}"
        is_ = "are" if len(some) > 1 or any(words.many for words in some) else "is"
        verb = f"{is_} also shown" if facts.figures and not facts.scene else f"can{' also' * bool(self.stated)} be seen"
        return f"{self._all(some)} {verb}" if some else ""

    def _scenery(self) -> str:
        some = self._unsaid(filter(None, (self._facts.setting, *self._facts.scenery)))[:MOST_BORNE]
        return f"the setting includes {self._all(some)}" if some else ""

    def _parts(self) -> str:
        parts, drawing = self._facts.parts[:MOST_PARTS], self._facts.drawing
        whose = "its parts" if drawing and drawing.id in self.stated else "the parts drawn"
        return f"{whose} include the {self._all(parts)}" if parts else ""

    def _places(self) -> Iterator[str]:
        for place in self._of_use(Use.PLACE):
            self._say(place)
            yield place.concept.description
        for guess in self._class_guesses(Use.PLACE):
            verb = "is probably" if guess.probable else "may be"
            yield f"the place {verb} {self._guess(guess)}" if self.stated else self._hedge(guess)

    def _subject_guesses(self, brief: bool) -> Iterator[str]:
        facts = self._facts
        sure = facts.scene or facts.figures
        scene = facts.scene_guess if facts.scene_guess and facts.scene_guess.words.id not in self.hedged else None
        figures = [guess for guess in facts.figure_guesses if guess.words.id not in self.hedged]
        if scene:
            verb = "is probably" if scene.probable else "may be"
            bare = not sure and (brief or not self.stated)
            yield self._hedge(scene) if bare else f"the scene {verb} {self._guess(scene)}"
        if not figures or (brief and (sure or facts.scene_guess)):
            return
        probable, rivals = figures[0].probable, not sure and facts.heads <= 1
        opens = not (self.stated or self.hedged)
        names = listed(map(self._guess, figures), "or" if rivals else "and")
        is_ = "are" if (len(figures) > 1 and not rivals) or figures[-1].words.many else "is"
        if brief or opens:
            yield f"{'probably' if probable else 'possibly'} {names}"
        elif sure or facts.scene_guess:
            yield f"{names} {f'{is_} probably' if probable else 'may be'} present{' too' * bool(sure)}"
        else:
            yield f"it {'probably shows' if probable else 'may show'} {names}"

    def _classes(self) -> Iterator[str]:
        if manners := self._of_use(Use.MANNER):
            yield f"it is {self._all(manners)}"
        if others := self._of_use(Use.CLASS):
            yield f"it is classed as {self._by_facet(others)}"
        guesses = self._class_guesses(Use.MANNER)
        if not self.hedged and not any(words.concept.kind in _SUBJECTS for words in self.stated.values()):
            guesses += self._class_guesses(Use.SOMEONE, Use.KIND, Use.STORY)
        for guess in guesses[:1]:
            verb = "is probably" if guess.probable else "may be"
            yield f"it {verb} {self._guess(guess)}" if self.stated or self._facts.heads else self._hedge(guess)

    def _by_facet(self, classes: Iterable[Words]) -> str:
        facets: dict[str, list[Words]] = {}
        for words in classes:
            facets.setdefault(words.concept.group.replace("_", " "), []).append(words)
        said = {facet: self._all(its) for facet, its in facets.items()}
        return listed(text if facet in text.casefold() else f"{text} ({facet})" for facet, text in said.items())

    def _figure_classes(self) -> Iterator[str]:
        """A sentence for each facet of figures that the opening has left out."""
        counts = Counter(words for its in self._facts.classed for words in its)
        facets: dict[str, list[str]] = {}
        for words in self._unsaid(words for words, _ in counts.most_common()):
            count, what, facet = counts[words], self._say(words), words.concept.group.replace("_", " ")
            clauses = facets.setdefault(facet, [])
            who = f"{number(count)} of the figures" if len(self._facts.classed) > 1 else "the figure"
            start = f"{number(count) if clauses else who} {'is' if count == 1 else 'are'}"
            if words.use == Use.CLASS:
                start = f"{number(count)} as" if clauses else f"by {facet}, {start} classed as"
            clauses.append(f"{start} {words.plural if words.use == Use.SOMEONE and count > 1 else what}")
        return map(listed, facets.values())

    def _meaning(self) -> str:
        """Of one symbol that has been named and belongs to the subject. A tree behind a saint is only a tree."""
        facts = self._facts
        present = {*(figure.words.id for figure in facts.figures), *([facts.scene.id] if facts.scene else [])}
        found = [
            (words, meaning)
            for words in self.stated.values()
            if words.use != Use.SOMEONE and (meaning := self._wording.meaning(words.id, present))
            if (meaning.concept or words.id in facts.usual or facts.cut_out)
            # Dress and scenery are everywhere, so their rarer meanings, which have long contexts, seldom apply.
            and (words.use == Use.THING or (meaning.concept and len(meaning.context.split()) <= PLAIN_CONTEXT))
        ]
        if not found:
            return ""
        words, meaning = min(found, key=lambda pair: (not pair[1].concept, pair[0].use != Use.THING))
        # Nothing has checked that the context holds here, so the sentence is a general one that names it.
        general = meaning.context in {"", "in general"}
        start = definite(words.phrase) if general else f"{meaning.context}, {words.phrase}"
        verb = f"stand{'s' * (not words.many)}" if meaning.concept else "can stand"
        return f"{start} {verb} for {meaning.text}"


def _covers(scene: Words, figures: Iterable[Someone]) -> bool:
    return all(figure.words.id in scene.covers for figure in figures)


def _has_news(someone: Someone) -> bool:
    return bool(someone.side or someone.borne)


def _paragraph(clauses: Iterable[str]) -> str:
    return " ".join(sentence(clause) for clause in clauses if clause)

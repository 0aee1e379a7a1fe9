import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emile.kg.captions import Captioner
from emile.kg.captions.writing import NOTHING
from emile.kg.findings import Sighting
from emile.ontology.regions import Region
from emile.ontology.values import Box, Claim, Concept, Kind
from emile.ontology.vocabulary import Vocabulary

LEARNED = [
    Concept(id_, Kind.PART if id_.startswith("duck") else Kind.FACET, label, "", description, group=id_.split(".")[0])
    for id_, label, description in [
        ("place.bridge", "Tower Bridge", "It crosses the Thames"), ("style.baroque", "Baroque", ""),
        ("material.fresco", "fresco", ""), ("mary.other", "other", ""), ("restored.no", "no", ""),
        ("drawing.duck", "duck", ""), ("duck.wing", "wing", ""), ("duck.head", "head", ""), ("rank.lord", "lord", ""),
    ]
]  # fmt: skip
CAPTIONERS = {pack: Captioner(Vocabulary.load(learned=LEARNED, base=pack)) for pack in ("christian", "mixtec")}


def caption(written, pack="christian"):
    """Of claims such as `keys=.9@0`: a confidence, asserted from 0.7, and the person whom it is on.

    The people stand from left to right. `cut@0` is a figure that was cut out.
    """
    captioner, claims, seen = CAPTIONERS[pack], {}, []
    items = [re.fullmatch(r"([\w.]+?)(?:=([\d.]+))?(?:@(\d))?", item).groups() for item in written.split()]
    count = max((int(person) + 1 for _, _, person in items if person), default=0)
    bodies = [Box(n / count, 0, (n + 1) / count, 1) for n in range(count)]
    concepts, cut = captioner.wording.vocabulary.concepts, "cut@" in written
    for n, body in enumerate(bodies):
        shape = Region((), order=n + 1).to_json() if cut else ""
        seen.append(Sighting(concepts["person"], 0, "made up", 0.9, True, n, body.xyxy, shape))
    for id_, chance, person in (item for item in items if item[0] not in {"cut", "person"}):
        concept, chance = concepts[id_], float(chance or 1)
        box = bodies[int(person)] if person else None
        claims.setdefault(id_, Claim(id_, concept.kind, chance, chance, chance >= 0.7, "pixels", box))
        if concept.kind not in {Kind.FIGURE, Kind.SCENE}:
            cells = Box(box.x0, 0.4, box.x1, 0.5).xyxy if box else (None,) * 4
            seen.append(Sighting(concept, 0, "made up", chance, chance >= 0.7, person and int(person), cells, ""))
    return captioner.of(sorted(claims.values(), key=lambda claim: -claim.confidence), seen)


CASES = [  # with the label left out where it is the alt text
    ("christian", "", "Nothing in this work has been identified.", ""),
    ("christian", "virgin_and_child devotional_image virgin_mary jesus baby young_woman", "The Virgin and Child.", ""),
    (
        "christian", "annunciation virgin_mary@1 gabriel@0 angel@0 blue_robe@1 kneeling@0 lily",
        "The Annunciation, with the Virgin Mary and the Archangel Gabriel.",
        "The Annunciation. The Archangel Gabriel is kneeling on the left. On the right is the Virgin Mary, wearing a "
        "blue robe. A lily can also be seen. With Mary or Gabriel, a lily stands for Mary's purity and virginity.",
    ),
    (
        "christian", "jerome@0 cardinal_hat@0 book@0 seated@0 lion wilderness",
        "Saint Jerome seated, wearing a cardinal's hat, with a book, in a wilderness. A lion is also shown.",
        "Saint Jerome seated, wearing a cardinal's hat, with a book, in a wilderness. A lion is also shown. With "
        "Jerome, who drew a thorn from its paw, a lion stands for wild nature tamed by kindness.",
    ),
    (
        "christian", "peter keys",
        "Saint Peter. Keys are also shown.",
        "Saint Peter. Keys are also shown. With Peter, keys stand for the power to bind and loose in heaven and on "
        "earth.",
    ),
    (
        "christian", "passion_of_christ life_of_christ flagellation=.5 jesus",
        "A scene from the Passion, possibly the Flagellation of Christ.",
        "",
    ),
    (
        "christian", "crucifixion jesus cross virgin_mary=.68",
        "The Crucifixion.",
        "The Crucifixion. The Virgin Mary is probably present too.",
    ),
    (
        "christian", "adoration_of_the_magi=.68 magi=.5 virgin_mary stable",
        "Probably the Adoration of the Magi, with the Virgin Mary, at a stable.",
        "The Virgin Mary at a stable. The scene is probably the Adoration of the Magi.",
    ),
    ("christian", "paul=.5 bearded_man@0 sword@0", "A bearded man with a sword, possibly Saint Paul.", ""),
    ("christian", "peter=.45 paul=.42 person@0", "Possibly Saint Peter or Saint Paul.", ""),
    (
        "christian", "genre.portrait young_woman@0 veil@0 style.baroque",
        "A portrait of a young woman wearing a veil.",
        "A portrait of a young woman wearing a veil. It is in the Baroque style.",
    ),
    (
        "christian", "genre.landscape flight_into_egypt donkey",
        "The Flight into Egypt, with a donkey.",
        "A landscape with the Flight into Egypt. A donkey can also be seen. Carrying Mary and the Child, a donkey "
        "stands for the poverty of the Holy Family in exile.",
    ),
    ("christian", "genre.still_life=.68 fruit flowers", "Probably a still life with fruit and flowers.", ""),
    (
        "christian", "genre.religious_painting person@1",
        "A religious picture showing people.",
        "A religious picture showing people. The subject has not been identified.",
    ),
    ("christian", "child@0 long_beard@0", "A child.", "A child. The subject has not been identified."),
    (
        "christian", "place.bridge genre.cityscape",
        "Tower Bridge, in a cityscape.",
        "Tower Bridge, in a cityscape. It crosses the Thames.",
    ),
    ("christian", "place.bridge=.55", "Possibly Tower Bridge.", ""),
    ("christian", "material.fresco mary.other restored.no", "It is classed as fresco (material) and not restored.", ""),
    (
        "christian", "drawing.duck duck.wing duck.head",
        "A drawing of a duck.",
        "A drawing of a duck. Its parts include the wing and head.",
    ),
    ("christian", "duck.wing", "The parts drawn include the wing.", ""),
    ("christian", "jerome drawing.duck duck.head", "Saint Jerome.", "Saint Jerome. The parts drawn include the head."),
    (
        "christian", "dog@0 rank.lord@0 rank.lord@1",
        "A picture showing people and a dog.",
        "A picture showing people and a dog. By rank, two of the figures are classed as lord.",
    ),
    (
        "mixtec", "cut@0 gender.male@0 standing.yes@0 gender.female@1 standing.no@1 gender.male@2",
        "Two men and a woman.",
        "Two men and a woman. In reading order, the figures are a man standing, a woman not standing and a man.",
    ),
    (
        "mixtec", "cut@6 gender.male@0 gender.male@1 gender.female@2 standing.yes@0 standing.yes@4 mat",
        "Seven figures, among them two men and a woman.",
        "Seven figures, among them two men and a woman. Two of the figures are standing. A mat can also be seen.",
    ),
    ("mixtec", "cut@2", "Three figures.", ""),
    ("mixtec", "gender.female standing.yes", "A woman standing.", ""),
    (
        "mixtec", "marriage lord_8_deer day_deer footprints",
        "A marriage, with Lord 8 Deer.",
        "A marriage, with Lord 8 Deer. The day sign Deer and footprints can also be seen.",
    ),
    ("mixtec", "gender.male=.6", "Possibly a man.", ""),
    ("mixtec", "cut@0", "A figure.", ""),
    ("mixtec", "cut@1 rank.lord@1", "Two figures.", "Two figures. By rank, one of the figures is classed as lord."),
]  # fmt: skip


@pytest.mark.parametrize(("pack", "written", "alt", "label"), CASES)
def test_wording(pack, written, alt, label):
    assert caption(written, pack)[:2] == (alt, label or alt)


def test_an_attribute_is_tied_only_to_a_figure_on_whom_it_was_seen():
    assert "Peter with keys" in caption("peter@0 keys@0").alt
    for apart in ("peter keys", "peter@0 keys@1", "peter paul keys@0", "peter@0 paul@1 keys@1 sword@0"):
        assert not re.search(r"Peter[^.]* with keys|Paul[^.]* with keys", " ".join(caption(apart)[:2]))


def test_what_is_unlikely_or_barely_seen_goes_unsaid():
    assert caption("annunciation=.3 peter=.35 lily=.6 dog=.8 genre.portrait=.45") == (NOTHING, NOTHING, [], [])
    assert "lion" in caption("jerome lion=.8").stated


@pytest.mark.parametrize("pack", CAPTIONERS)
def test_every_row_of_a_pack_is_about_something_in_it(pack):
    vocabulary = Vocabulary.load(base=pack)
    known = {*vocabulary.concepts, *(concept.group for concept in vocabulary.concepts.values())}
    assert {id_ for key, phrase in vocabulary.phrases.items() for id_ in (key, *phrase.covers)} <= known


def works(pack):
    vocabulary = CAPTIONERS[pack].wording.vocabulary
    kinds = [[c.id for c in vocabulary.of_kind(kind)] for kind in Kind if kind not in {Kind.TYPE, Kind.PERSON}]
    ids = st.one_of(*map(st.sampled_from, filter(None, kinds)), st.just("cut"))
    claims = st.tuples(st.sampled_from([0.2, 0.45, 0.68, 0.8, 1]), st.sampled_from(["", "", "@0", "@0", "@1", "@2"]))
    return st.tuples(st.just(pack), st.dictionaries(ids, claims, max_size=12))


@settings(max_examples=300)
@given(st.one_of(*map(works, CAPTIONERS)))
def test_any_caption_is_well_formed_and_rests_on_its_claims(work):
    pack, claims = work
    written = " ".join(f"{id_}{f'={chance}' * (id_ != 'cut')}{on}" for id_, (chance, on) in claims.items())
    found = caption(written, pack)
    assert all(claims[id_][0] >= 0.7 for id_ in found.stated)
    assert all(0.4 <= claims[id_][0] < 0.7 for id_ in found.hedged)
    for text in found[:2]:
        assert re.fullmatch(r"[A-Z\d].*\.", text)
        assert not re.search(r"  | [,.]|[,.][,.]|\. [a-z]|[{}]|\b(\w+) \1\b|\b(a|an|the|with|and|of|is)[,.]", text), (
            text
        )
    assert not found.hedged or re.search(r"(?i)probably|possibly|\bmay\b", found.alt + found.label)

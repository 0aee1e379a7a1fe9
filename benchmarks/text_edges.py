"""How well do the text edges rank saints' attributes, and how well are titles read?

python benchmarks/text_edges.py ../shared [--no-baseline] [--write ontology/packs/christian/associations/books.csv]
"""

import argparse
import csv
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import cycle, islice
from pathlib import Path
from statistics import mean
from zipfile import ZipFile

import iconclass
from gensim.models import Word2Vec
from gensim.utils import simple_preprocess

from emile.extractors.text.cleaner import MARK, Cleaner
from emile.extractors.text.edges import learn, write_edges
from emile.extractors.text.titles import TitleReader
from emile.loaders.corpus import Passage, read_passages
from emile.ontology.values import Artwork, Kind, Relation
from emile.ontology.vocabulary import Vocabulary

Score = Callable[[str, str], float]
Lists = dict[str, set[str]]
TIMED_TITLES = 500_000


def reciprocal_rank(lists: Lists, score: Score) -> float:
    """Each attribute is ranked against all in `lists` that are not the saint's. A tie counts against it."""
    candidates = set().union(*lists.values())
    return mean(
        mean(1 / (1 + sum(score(saint, other) >= score(saint, one) for other in candidates - own)) for one in own)
        for saint, own in lists.items()
    )


def iconclass_lists(vocabulary: Vocabulary, known: Iterable[str], held_out: Iterable[str]) -> Lists:
    """Iconclass's "possible attributes" of the figures that the corpus has, apart from those of the test."""
    with ZipFile(Path(iconclass.__file__).parent / "data.zip") as data:
        texts = dict(line.split("|", 1) for line in data.read("txt_en.txt").decode().splitlines() if "|" in line)
    cleaner, lists = Cleaner(vocabulary), {}
    symbols = {symbol.id for symbol in vocabulary.of_kind(Kind.SYMBOL)}.intersection(known)
    for id_ in sorted(set(known) - set(held_out)):
        if listed := re.search(r"possible attributes?: (.*)", texts.get(vocabulary[id_].iconclass, "")):
            (cleaned,) = cleaner.clean([Passage(Path(id_), "the " + listed[1].replace(", ", ", the "))])
            lists[id_] = symbols.intersection(token[1:] for token in cleaned.tokens if token.startswith(MARK))
    return {id_: own for id_, own in lists.items() if own and vocabulary[id_].kind == Kind.FIGURE}


def plain_skip_gram(passages: list[Passage]) -> Score:
    """gensim's defaults on the raw words, with the cosine of the first word of each id."""
    vectors = Word2Vec([simple_preprocess(passage.text) for passage in passages], sg=1, workers=1, seed=0).wv

    def score(saint: str, attribute: str) -> float:
        words = [id_.split("_")[0] for id_ in (saint, attribute)]
        return float(vectors.similarity(*words)) if all(word in vectors for word in words) else -1.0

    return score


def rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def report_titles(vocabulary: Vocabulary, paintings: Path) -> None:
    """Counts only the concepts that the labels use, and takes a scene to bring its leading figures."""
    reader, works = TitleReader(vocabulary), rows(paintings / "train.csv")
    labelled = {row["concept"] for row in rows(paintings / "concepts.csv")}
    counts: Counter[tuple[str, str]] = Counter()
    for work in works:
        seen = {o.concept: o.confidence for o in reader.observe(Artwork("", work["title"])) if o.concept in labelled}
        cast = {id_: vocabulary.targets(id_, Relation.HAS_PARTICIPANT) for id_ in seen}
        found = set(seen).union(id_ for roles in cast.values() for id_, weight in roles.items() if weight >= 0.9)
        for kind, truth in ((Kind.FIGURE, work["figures"].split(";")), (Kind.SCENE, [work["scene"]])):
            sure = {id_ for id_, confidence in seen.items() if confidence == 1 and vocabulary[id_].kind == kind}
            true = set(truth) - {""}
            counts.update({(kind, "sure"): len(sure), (kind, "right"): len(sure & true)})
            counts.update({(kind, "true"): len(true), (kind, "found"): len(true & found)})
        if work["religious"] == "0":
            counts.update({("secular", "all"): 1, ("secular", "named"): bool(seen)})
    for kind in (Kind.FIGURE, Kind.SCENE):
        precision, recall = counts[kind, "right"] / counts[kind, "sure"], counts[kind, "found"] / counts[kind, "true"]
        print(f"titles, {kind}s: precision {precision:.3f}, recall {recall:.3f} of {counts[kind, 'true']} labels")
    print(f"secular titles with a name: {counts['secular', 'named']} of {counts['secular', 'all']}")
    start = time.process_time()
    for work in islice(cycle(works), TIMED_TITLES):
        reader.observe(Artwork("", work["title"]))
    print(f"{TIMED_TITLES:,} titles: {time.process_time() - start:.1f} CPU seconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds texts/ and paintings/")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-baseline", action="store_true", help="skip plain skip-gram, the slow part")
    parser.add_argument("--write", type=Path, help="write the edges here, without quotes")
    options = parser.parse_args()
    vocabulary, texts = Vocabulary.load(), options.shared / "texts"
    passages = list(read_passages(sorted(texts.glob("*.txt")), print))
    test = {row["saint"]: {row["attribute"]} for row in rows(texts / "attribute_test.csv")}

    start = time.process_time()
    learned = learn(passages, vocabulary, options.seed)
    edges = learned.edges("books", quotes=False)
    print(f"{len(edges)} edges from {learned.passages} of {len(passages)} passages", end=" ")
    print(f"in {time.process_time() - start:.0f} CPU seconds")
    if options.write:
        write_edges(edges, options.write)
    kept = {(edge.source, edge.target): edge.weight for edge in edges}
    scores: dict[str, Score] = {
        "all pairs": learned.similarities.between,
        "kept edges": lambda *pair: kept.get(pair, 0),
    }
    if not options.no_baseline:
        scores["plain skip-gram"] = plain_skip_gram(passages)
    tuning = iconclass_lists(vocabulary, learned.similarities.index, test)
    for name, lists in (("tuning", tuning), ("test", test)):
        figures = ", ".join(f"{method} {reciprocal_rank(lists, score):.3f}" for method, score in scores.items())
        print(f"MRR, {name} ({len(lists)} saints, {len(set().union(*lists.values()))} attributes): {figures}")
    report_titles(vocabulary, options.shared / "paintings")


if __name__ == "__main__":
    main()

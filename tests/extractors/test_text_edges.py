import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

from emile.extractors.text.cleaner import MARK, Cleaner
from emile.extractors.text.edges import learn_edges, write_edges
from emile.loaders.corpus import Passage
from emile.ontology.errors import InputError
from emile.ontology.packs import CHRISTIAN, read_pack
from emile.ontology.values import Kind, Relation
from emile.ontology.vocabulary import Vocabulary

# The pairs are not the traditional ones, so only the text can have taught them.
PAGES = """
St. Peter is represented holding an anchor, and a book.

The fishermen gave St. Peter an anchor.

An anchor and a rope lie beside Saint Peter.

Our Lady sits by a harp, reading a book.

The Madonna has a harp.

They brought the Virgin a harp.

St. Jerome kept a peacock, and wrote a book.

A peacock followed St. Jerome.

St. Agnes is named here alone.
"""


@pytest.fixture(scope="module")
def cleaner(vocabulary):
    return Cleaner(vocabulary)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "pages.txt"
    path.write_text(PAGES)
    return path


@pytest.fixture(scope="module")
def edges(pages, vocabulary):
    return learn_edges([pages], vocabulary, "pages")


@pytest.mark.parametrize(
    ("texts", "ids"),
    [
        ("Nothing here.", ""),
        ("Our Lady, or the Madonna", "virgin_mary virgin_mary"),
        ("St. John the Baptist had lambs", "john_the_baptist lamb"),
        ("The Wise and Foolish Virgins; the virgin soil", ""),
        ("the church of St. Peter", ""),
        ("St. Andrew's cross", "saltire_cross"),
        ("He rose, and saw what Mr Lamb does", ""),
        ("a rose, his saw and two arrows", "rose saw arrow"),
        ("St. John the Baptist came.|Then St. John spoke, and John left.", "john_the_baptist john_the_baptist"),
        ("John spoke.", ""),
        ("St. Anthony, the hermit", "anthony_abbot"),
        ("St. Catherine spoke.", "catherine_of_alexandria"),
        ("The pain of St. Roch", "roch"),
        ("Le chien de saint Roch lui apporte du pain dans la forêt", "dog roch bread"),
    ],
)
def test_names_become_one_token(cleaner, texts, ids):
    *_, last = cleaner.clean(Passage(Path("a"), text) for text in texts.split("|"))
    assert [token[1:] for token in last.tokens if token.startswith(MARK)] == ids.split()


def test_a_few_pages_give_each_figure_its_own_symbol_first(edges):
    for figure, symbol in {"peter": "anchor", "virgin_mary": "harp", "jerome": "peacock"}.items():
        assert max((edge for edge in edges if edge.source == figure), key=lambda edge: edge.weight).target == symbol


def test_edges_keep_their_support(edges):
    pairs = {(edge.source, edge.target): edge for edge in edges}
    assert len({frozenset(pair) for pair in pairs}) == len(edges)
    assert {(edge.relation, edge.corpus) for edge in edges} == {(Relation.ASSOCIATED_WITH, "pages")}
    assert pairs["peter", "anchor"].passages == pairs["virgin_mary", "harp"].passages == 3
    assert pairs["peter", "anchor"].quote == "“St. Peter is represented holding an anchor, and a book.” (pages.txt)"
    assert ("anchor", "rope") in pairs
    assert ("peter", "harp") not in pairs
    assert not {"agnes", "paul", "keys"} & {id_ for pair in pairs for id_ in pair}


def test_the_ontologys_own_edges_play_no_part(pages, edges):
    pack = read_pack(CHRISTIAN, "")
    pack.edges = [(e, place) for e, place in pack.edges if e.relation in (Relation.HAS_TYPE, Relation.HAS_PARTICIPANT)]
    assert learn_edges([pages], Vocabulary([pack]), "pages") == edges


def test_a_corpus_without_concepts_gives_no_edges(tmp_path, vocabulary):
    (tmp_path / "a.txt").write_text("Minutes of the meeting.")
    errors = []
    assert learn_edges([tmp_path, tmp_path / "gone"], vocabulary, "a", on_error=errors.append) == []
    assert [error.source for error in errors] == [str(tmp_path / "gone")]


def test_written_edges_come_back_in_the_vocabulary(tmp_path, edges):
    write_edges(edges, tmp_path / "associations" / "pages.csv")
    assert [edge for edge in Vocabulary.load(tmp_path).edges if edge.corpus == "pages"] == edges
    with pytest.raises(InputError, match="cannot be written"):
        write_edges(edges, tmp_path / "associations" / "pages.csv" / "below.csv")


def test_a_seed_repeats_the_run_in_another_process(pages, vocabulary, edges):
    code = (
        "import sys, pathlib; from emile.extractors.text.edges import *;"
        "print(ascii(learn_edges([pathlib.Path(sys.argv[1])], Vocabulary.load(), 'pages')))"
    )
    other = subprocess.check_output([sys.executable, "-c", code, pages], env=os.environ | {"PYTHONHASHSEED": "7"})
    assert other.decode().strip() == ascii(edges)
    reseeded = learn_edges([pages], vocabulary, "pages", seed=1, quotes=False)
    assert [edge.weight for edge in reseeded] != [edge.weight for edge in edges]
    assert not any(edge.quote for edge in reseeded)


def test_the_shipped_edges_are_well_formed(vocabulary):
    shipped = [edge for edge in vocabulary.edges if edge.corpus == "books"]
    assert len({frozenset((edge.source, edge.target)) for edge in shipped}) == len(shipped) > 2000
    for edge in shipped:
        assert 0 < edge.weight <= 1 <= edge.passages
        assert (vocabulary[edge.target].kind, edge.quote) == (Kind.SYMBOL, "")


def test_the_shipped_edges_rank_attributes(shared, vocabulary):
    pairs = dict(list(csv.reader((shared / "texts" / "attribute_test.csv").read_text().splitlines()))[1:])
    ranks = []
    for saint, attribute in pairs.items():
        weights = vocabulary.targets(saint, Relation.ASSOCIATED_WITH)
        ranks.append(sum(weights.get(other, 0) >= weights.get(attribute, 0) for other in pairs.values()))
    assert sum(1 / rank for rank in ranks) / len(ranks) >= 0.74

from emile.ontology.knowledge import Knowledge, links
from emile.ontology.values import Channel, Kind


def test_a_new_saint_gets_weighted_edges_without_training(tmp_path, knowledge):
    (tmp_path / "figures.csv").write_text("id,label,attributes\ngenevieve,Saint Genevieve,candle=1\n")
    extended = Knowledge.load(tmp_path, "urn:mine:")
    edges = {s.reason: s for s in extended.supports if s.target == "genevieve"}
    assert all(edges[reason].weight > 0 for reason in ("classifier", "catalogue", "attribute"))
    assert extended.prior("genevieve") < 0
    assert extended.version != knowledge.version


def test_a_rare_attribute_tells_more_than_a_common_one(vocabulary):
    peter = {
        link.cue: link.weight for link in links(vocabulary) if link.target == "peter" and link.reason == "attribute"
    }
    assert peter["keys"] > 3 * peter["book"] > 0


def test_scoring_has_no_cycle(knowledge):
    concluded = [s for s in knowledge.supports if s.channel == Channel.CONCLUDED]
    assert {(knowledge.vocabulary[s.cue].kind, knowledge.vocabulary[s.target].kind) for s in concluded} == {
        (Kind.SCENE, Kind.FIGURE)
    }


def test_every_learned_offset_belongs_to_an_edge_or_a_prior(knowledge):
    names = {f"{link.target} {link.reason} {link.cue}" for link in links(knowledge.vocabulary)}
    assert set(knowledge.weights.offsets) <= names | {f"{id_} prior" for id_ in knowledge.vocabulary.concepts}

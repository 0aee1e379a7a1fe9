"""The fast and the thorough effort, with their real models, and the way up from one to the next."""

import numpy as np
import pytest
import torch

from emile import Library
from emile.extractors.encoding.streams import streams
from emile.extractors.weight_files import DEFAULT_ENCODER, LARGER_ENCODER, WeightFolders
from emile.kg.pictures import get_reading
from emile.kg.store import Store
from emile.progress import Progress


class Notes(Progress):
    def __init__(self):
        self.said = []

    def note(self, message):
        self.said.append(message)


def readings(folder):
    store = Store(folder)
    try:
        return {name: get_reading(store, id_) for name, id_ in store.rows("SELECT name, picture FROM file")}
    finally:
        store.close()


def test_fast_says_what_it_leaves_out_shares_the_standard_space_and_is_upgraded(tmp_path, drawings, read_folder):
    notes, standard = Notes(), readings(read_folder)
    with Library(tmp_path, progress=notes) as library:
        library.ingest(*drawings, effort="fast", pixels_only=True)
        fast = readings(tmp_path)
        assert {o.extractor for reading in fast.values() for o in reading.observations} == {"classifier", "facet"}
        [note] = notes.said
        others = {o.extractor for reading in standard.values() for o in reading.observations} - {"classifier", "facet"}
        assert others and all(extractor in note for extractor in others)
        likeness = np.array([[fast[one].embedding @ standard[other].embedding for other in fast] for one in fast])
        assert likeness.argmax(1).tolist() == list(range(len(fast)))
        assert 0.85 < likeness.diagonal().min() < 0.995

        assert library.ingest(drawings[0], pixels_only=True).pictures_read == 1
        upgraded, wanted = readings(tmp_path)[drawings[0].name], standard[drawings[0].name]
        assert (upgraded.picture, upgraded.observations) == (wanted.picture, wanted.observations)
        assert library.ingest(*drawings, effort="fast", pixels_only=True).pictures_read == 0


def test_thorough_asks_the_larger_encoder_and_keeps_its_answer(library, drawings, tmp_path):
    def judges(works):
        seen = works.show(drawings[0]).observations
        return {model.partition("+")[0] for model in seen.loc[seen["channel"] == "whole", "model"]}

    assert judges(library) == {DEFAULT_ENCODER}
    assert library.ingest(drawings[0], effort="thorough", pixels_only=True).pictures_read == 1
    assert judges(library) == {LARGER_ENCODER}
    assert library.search("crucifixion")["file"].tolist() == [drawings[0].name]
    assert library.search(picture=drawings[0])["file"][0] == drawings[0].name

    (library.folder / "vocabulary").mkdir()
    (library.folder / "vocabulary" / "meanings.csv").write_text("symbol,meaning\nlily,the spring\n")
    assert judges(library) == {LARGER_ENCODER}  # scored again, with no pixels
    library.export("nquads", tmp_path / "all.nq")
    with Library(tmp_path / "restored") as restored:
        restored.import_rdf(tmp_path / "all.nq")
    assert (
        readings(restored.folder)[drawings[0].name].larger == readings(library.folder)[drawings[0].name].larger
    ).all()

    own = WeightFolders(own=library.folder / "weights")
    own.find("classifier").write(own.own_path("classifier"))
    assert judges(library) == {DEFAULT_ENCODER}  # a head of the user's own is never displaced


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU has one stream")
@pytest.mark.parametrize(("cores", "each"), [(1, 1), (3, 1), (16, 2)])
def test_streams_divide_the_cores_and_give_them_back(cores, each):
    before = torch.get_num_threads()
    torch.set_num_threads(cores)
    try:
        with streams() as pool:
            assert pool.submit(torch.get_num_threads).result() == each
        assert torch.get_num_threads() == cores
    finally:
        torch.set_num_threads(before)

import pytest

from emile.loaders.class_labels import TableShape, read_labelled
from emile.ontology.errors import EmileError, InputError, UsageError
from emile.ontology.values import Box


@pytest.fixture
def files(tmp_path):
    """Makes files whose bytes differ. The reader of labels never decodes one."""

    def files(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(name)

    return files


@pytest.fixture
def read(tmp_path):
    def read(text, name="genre", **layout):
        (tmp_path / "table.csv").write_text(text, "utf-8")
        return read_labelled(tmp_path / "table.csv", name, TableShape(**layout))

    return read


def found(labelled, root):
    return [(example.path.relative_to(root).as_posix(), *example.labels) for example in labelled.examples]


@pytest.mark.parametrize(
    "text",
    [
        "file,genre\na.jpg,portrait\nb.jpg,still life\n",
        "My labels\n\nFile Name;GENRE;Note\nA.JPG;portrait;\n;;\nb;still life;x\n",
        "genres\timage\nportrait\ta.png\nstill life\t.\\b.jpg\n",
        "file,label,year\na.jpg,portrait,1\nb.jpg,still life,2\n",
        "path,what it is\na.jpg,portrait\nb.jpg,still life\n",
    ],
)
def test_a_table_as_people_save_it(files, read, tmp_path, text):
    files("a.jpg", "b.jpg")
    assert found(read(text), tmp_path) == [("a.jpg", "portrait"), ("b.jpg", "still life")]


def test_the_group_is_the_artist_unless_another_is_named(files, read):
    files("a.jpg", "b.jpg", "c.jpg")
    text = "file,genre,Painter,room\na.jpg,x,Frans Hals,1\nb.jpg,y,frans-hals,2\nc.jpg,y,Anonymous,2\n"
    assert [example.group for example in read(text).examples] == ["frans_hals", "frans_hals", ""]
    assert [example.group for example in read(text, group="Room").examples] == ["1", "2", "2"]
    assert read(text, group="none").grouped_by == read(text, "painter").grouped_by == ""


def test_lists_boxes_and_bad_rows(files, read):
    files("a.jpg")
    labelled = read(
        "file,genre,x0,y0,x1,y1\na.jpg,x; y|z,,,,\na.jpg,x,0,0.5,0.5,1\na.jpg,N/A,,,,\n"
        "a.jpg,x,0.5,0,0.2,1\na.jpg,x,0,0,,\n,x,,,,\ngone.jpg,x,,,,\nlost.jpg,x,,,,\n"
    )
    assert [(e.labels, e.box) for e in labelled.examples] == [(("x", "y", "z"), None), (("x",), Box(0, 0.5, 0.5, 1))]
    assert labelled.unlabelled == 1
    causes = ["must be less than", "needs all of", "names no file", "nor are those of 1 more"]
    assert [cause in str(problem) for cause, problem in zip(causes, labelled.problems, strict=True)] == [True] * 4


@pytest.mark.parametrize(
    ("text", "layout", "cause"),
    [
        ("", {}, "the file is empty"),
        ("file,style,year\na.jpg,x,1\n", {}, "no column `genre`; its columns are file, style, year"),
        ("genre,year\nx,1\n", {}, "no column `file`"),
        ("file,genre,Genre\na.jpg,x,y\n", {}, "two columns are called `genre`"),
        ("file,genre\na.jpg,x\n", {"group": "school"}, "no column `school` to split by"),
        ("file,genre\na.jpg,\n", {}, "no row has a `genre`"),
        ("file,genre\nz.jpg,x\n", {}, "--pictures"),
    ],
)
def test_what_cannot_be_read_is_named(files, read, text, layout, cause):
    files("a.jpg")
    with pytest.raises(EmileError, match=cause):
        read(text, **layout)


CODICES = "file_name,codex,gender\n1.png,codex_a,male\n1.png,codex_b,female\n2.png,codex_b,male\n"


@pytest.mark.parametrize("layout", ["{codex}/cutouts/{file}", "x/{codex}/gender/{gender}/{file}", "{codex}/{file}"])
def test_a_shared_name_is_looked_for_in_the_folder_that_its_row_names(files, read, tmp_path, layout):
    rows = [line.split(",") for line in CODICES.split()[1:]]
    wanted = [(layout.format(file=file, codex=codex, gender=gender), gender) for file, codex, gender in rows]
    files(*(path for path, _ in wanted))
    assert found(read(CODICES, "gender"), tmp_path) == wanted


def test_a_missing_picture_is_not_taken_from_another_folder(files, read, tmp_path):
    files("codex_b/1.png", "codex_b/2.png")
    labelled = read(CODICES, "gender")
    assert found(labelled, tmp_path) == [("codex_b/1.png", "female"), ("codex_b/2.png", "male")]
    assert "row 2" in labelled.problems[0].source
    with pytest.raises(InputError, match="is not under"):
        read("file,genre\ncodex_a/2.png,x\n")


def test_a_name_that_could_be_two_pictures_is_refused(files, read):
    files("one/a.jpg", "two/a.jpg")
    with pytest.raises(InputError, match=r"could be .*one.* or .*two"):
        read("file,genre\na.jpg,x\n")


def test_class_folders(files, tmp_path):
    files("train/Still Life/more/a.jpg", "test/portrait/b.PNG", "portrait/notes.txt", "loose.jpg", ".git/c.jpg")
    files("codex/genre/nude/d.jpg")
    (tmp_path / "descriptions.csv").write_text("class,description\nstill_life,things on a table\n")
    labelled = read_labelled(tmp_path, "genre", TableShape())
    assert sorted(label for _, label in found(labelled, tmp_path)) == ["Still Life", "nude", "portrait"]
    assert (labelled.unlabelled, labelled.descriptions) == (1, {"still_life": "things on a table"})
    with pytest.raises(UsageError, match="are for a table"):
        read_labelled(tmp_path, "genre", TableShape(column="style"))


def test_a_description_column_counts_only_if_it_describes_the_classes(files, read):
    files("a.jpg", "b.jpg")
    assert read("file,genre,description\na.jpg,x,one\nb.jpg,X,\n").descriptions == {"x": "one"}
    assert read("file,genre,description\na.jpg,x,one\nb.jpg,X,two\n").descriptions == {}


@pytest.mark.parametrize("header", ["place", "Landmark"])
def test_descriptions_go_by_the_facets_name_or_by_its_column(files, tmp_path, header):
    files("a.jpg")
    (tmp_path / "labels.csv").write_text("file,landmark\na.jpg,Old Bridge\n")
    (tmp_path / "side.csv").write_text(f"{header},description\nOld Bridge,of stone\n")
    shape = TableShape(column="landmark", descriptions=tmp_path / "side.csv")
    assert read_labelled(tmp_path / "labels.csv", "place", shape).descriptions == {"old_bridge": "of stone"}

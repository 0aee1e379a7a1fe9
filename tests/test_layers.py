"""Imports run only down the layers, and figures and scenes are data, never code."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

from emile.ontology.values import Kind

ROOT = Path(__file__).resolve().parents[1]
LAYERS = ("emile", "queries", "kg", "extractors", "loaders", "ontology")  # from the top


def sources(*folders):
    return [path.relative_to(ROOT) for folder in folders for path in sorted((ROOT / folder).rglob("*.py"))]


def imports(path, text):
    package = ".".join(path.parent.parts if path.parts[0] == "emile" else ("emile", *path.parent.parts))
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def forbidden(path, text):
    """Imports of a higher layer, or of a layer by its bare name, which works only inside the checkout."""
    for name in imports(path, text):
        first, second, *_ = [*name.split("."), ""]
        if first == "emile":
            if LAYERS.index(second if second in LAYERS else first) < LAYERS.index(path.parts[0]):
                yield name
        elif first in LAYERS:
            yield name


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("", []),
        ("from emile.ontology import values\nfrom . import store\nimport emile.kg.rdf", []),
        ("def f():\n    from emile.queries.search import parse", ["emile.queries.search.parse"]),
        ("from emile import Library", ["emile.Library"]),
        ("from .. import queries", ["emile.queries"]),
        ("import ontology.values", ["ontology.values"]),
    ],
)
def test_a_planted_import_is_caught(text, found):
    assert list(forbidden(Path("kg/planted.py"), text)) == found


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_only_down(layer):
    paths = sources(layer)
    assert paths
    assert [f"{path}: {name}" for path in paths for name in forbidden(path, (ROOT / path).read_bytes())] == []


def test_no_python_names_a_figure_or_a_scene(vocabulary):
    ids = {concept.id for kind in (Kind.FIGURE, Kind.SCENE) for concept in vocabulary.of_kind(kind)}
    assert {"peter", "annunciation"} <= ids
    named = [
        f"{path}:{node.lineno}: {node.value}"
        for path in sources(*LAYERS, "benchmarks", "deploy", "docs")
        for node in ast.walk(ast.parse((ROOT / path).read_bytes()))
        if isinstance(node, ast.Constant) and node.value in ids
    ]
    assert named == []

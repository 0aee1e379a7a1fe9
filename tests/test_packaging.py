"""An installed Emile has all that the checkout has, and the lock agrees with pyproject.toml."""

import ast
import re
import shutil
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

from build import ProjectBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = SETTINGS["project"]
FOLDERS = SETTINGS["tool"]["setuptools"]["package-dir"]


def installed_files():
    """Each file of the source folders, by its name in a wheel."""
    return {
        Path(*package.split("."), path.relative_to(ROOT / folder)).as_posix(): path
        for package, folder in FOLDERS.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(ROOT).parts)
    }


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_the_wheel_holds_every_module_and_data_file(tmp_path):
    # From a copy, since setuptools would add whatever an earlier build left in the checkout.
    for folder in FOLDERS.values():
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    with zipfile.ZipFile(ProjectBuilder(tmp_path).build("wheel", tmp_path / "dist")) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == set(installed_files())


def test_every_third_party_import_is_a_declared_dependency():
    extras = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
    requirements = [Requirement(line) for line in (*PROJECT["dependencies"], *extras)]
    declared = {canonicalize_name(name) for each in requirements for name in (each.name, *each.extras)}
    owners = packages_distributions()
    undeclared = [
        f"{name}: {module}"
        for name, path in installed_files().items()
        if path.suffix == ".py"
        for module in set(imported(path)) - {"emile", *sys.stdlib_module_names}
        if declared.isdisjoint(map(canonicalize_name, owners.get(module, [module])))
    ]
    assert undeclared == []


def test_the_lock_pins_all_that_is_declared_and_names_no_place():
    lines = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+)?", line)] == []
    pins = {
        pin.name: next(iter(pin.specifier)).version
        for pin in map(Requirement, lines)
        if not pin.marker or pin.marker.evaluate()
    }
    groups = [line for group in SETTINGS["dependency-groups"].values() for line in group]
    wanted = [Requirement(line) for line in (*PROJECT["dependencies"], *groups)]
    unmet = [
        str(each)
        for each in wanted
        if not each.marker or each.marker.evaluate()
        if not ((pin := pins.get(canonicalize_name(each.name))) and each.specifier.contains(pin))
    ]
    assert unmet == [], "run `make lock`"

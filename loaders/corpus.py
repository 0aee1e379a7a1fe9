"""Reads text files, and folders of them, into passages."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from emile.ontology.errors import InputError
from emile.ontology.tables import read_text

SUFFIXES = (".txt", ".text", ".md")
MAX_FILE_BYTES = 100_000_000
PASSAGE_CHARACTERS = 1200
# Page numbers in braces, footnote marks, and the signs that plain text uses for italics and bold.
_MARKUP = re.compile(r"\{\w{1,8}\}|\[\d{1,4}\]|[_=*\u00ad]")
# Three small letters before the stop keep "St." and "S." with their names.
_SENTENCES = re.compile(r".*[a-z]{3}[.!?;][\"'”’)]* ")


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph, or part of a long one, on one line."""

    source: Path
    text: str


def read_passages(paths: Sequence[Path], on_error: Callable[[InputError], None]) -> Iterator[Passage]:
    """The passages of each file in order. A file that cannot be read goes to `on_error`, and the rest go on."""
    seen: set[Path] = set()
    for path in paths:
        files = _text_files(path) if path.is_dir() else [path]
        if not files:
            on_error(InputError(path, f"holds no file that ends in {', '.join(SUFFIXES)}"))
        for file in files:
            if file.resolve() in seen:
                continue
            seen.add(file.resolve())
            try:
                text = _read(file)
            except InputError as error:
                on_error(error)
            else:
                yield from (Passage(file, passage) for passage in split_passages(text))


def split_passages(text: str) -> Iterator[str]:
    """Blank lines end paragraphs. A long paragraph is cut after a sentence, or failing that after a word."""
    for paragraph in re.split(r"\n\s*\n", "\n".join(text.splitlines())):
        line = " ".join(_MARKUP.sub("", paragraph).split())
        start = 0
        while len(line) - start > PASSAGE_CHARACTERS:
            limit = start + PASSAGE_CHARACTERS
            sentences = _SENTENCES.match(line, start, limit)
            end = sentences.end() if sentences else line.rfind(" ", start, limit) + 1 or limit
            yield line[start:end].rstrip()
            start = end
        if line[start:]:
            yield line[start:]


def _text_files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.casefold() in SUFFIXES
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def _read(path: Path) -> str:
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(path, f"is over the limit of {MAX_FILE_BYTES // 1_000_000} MB a file; split it")
    text = read_text(path)
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise InputError(path, "is not plain text; save it as a .txt file")
    if not text.strip():
        raise InputError(path, "is empty")
    return text

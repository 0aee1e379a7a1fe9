"""Ingest at scale, through the real command. Each figure is of one process, from start to exit.

    python -m benchmarks.scale pictures [COUNT]   memory for a tenth of COUNT and for COUNT, then a repeat ingest
    python -m benchmarks.scale catalogue [ROWS]   a catalogue with no pictures
    python -m benchmarks.scale scan [MEGAPIXELS]  huge scans among other pictures, with the default models

`pictures` uses a tiny untrained encoder at the fast effort, so it measures the pipeline and not the models.
"""

import csv
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.stand_ins import paint, tiny_encoder
from emile.ontology.values import Kind
from emile.ontology.vocabulary import Vocabulary

SACRED_SHARE = 0.3  # of titles; far more than a general museum has, and each must be scored
THINGS = ["Portrait of a Woman", "Landscape with a Mill", "Bowl", "Fragment of a Textile", "Study of Hands", "Vase"]
PLACES = ["Delft", "the Rhine", "Siena", "Córdoba", "St Ives", "the Bois de Boulogne", "Lübeck", "Kyoto"]
FORMS = ["{}", "{}, from an Altarpiece", "Study for {}", "{} with a Donor", "{} (recto); Sketches (verso)"]
DATES = ["{0}", "ca. {0}", "{0}–{1}", "before {0}", "16th century", ""]


def measure(what: str, library: Path, *arguments: object) -> None:
    began = time.perf_counter()
    command = [sys.executable, "-m", "emile", "ingest", "--library", library, *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    print(
        f"{what}: {time.perf_counter() - began:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} CPU s, "
        f"peak {usage.ru_maxrss / 1024:,.0f} MB, exit {os.waitstatus_to_exitcode(status)}, "
        f"record {(library / 'library.sqlite').stat().st_size / 2**20:,.0f} MB",
        flush=True,
    )


def pictures(folder: Path, count: int = 10_000) -> None:
    with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts from its parent's
        options = "--effort", "fast", "--encoder", apart.submit(tiny_encoder, folder / "encoder").result()
    for number in range(count):
        paint(folder / "pictures" / str(number % 10) / f"{number}.jpg", number, (320, 240))
    measure("Embedding the prompts", folder / "warm", folder / "pictures/0/0.jpg", *options)
    measure(f"{count // 10:,} pictures", folder / "small", folder / "pictures/0", *options)
    for what in (f"{count:,} pictures", "The same again"):
        measure(what, folder / "large", folder / "pictures", *options)


def write_catalogue(path: Path, rows: int) -> None:
    chance, vocabulary = random.Random(0), Vocabulary.load()
    figures, scenes, symbols = (
        [name for concept in vocabulary.of_kind(kind) for name in concept.all_names]
        for kind in (Kind.FIGURE, Kind.SCENE, Kind.SYMBOL)
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["Object Number", "Title", "Artist", "Object Date", "Tags", "Medium", "Dimensions", "Credit"])
        for number in range(rows):
            year, tags = chance.randrange(1250, 1950), chance.sample(["Men", "Women", "Trees", "Boats", "Houses"], 2)
            title = f"{chance.choice(THINGS)}, near {chance.choice(PLACES)}, no. {chance.randrange(5000)}"
            if chance.random() < SACRED_SHARE:
                named = chance.choice([[chance.choice(scenes)], chance.sample(figures, chance.randint(1, 3))])
                title = chance.choice(FORMS).format(" and ".join(named))
                tags.append(chance.choice(symbols))
            table.writerow([
                f"{chance.randrange(1870, 2025)}.{number}", title, f"Master of {chance.choice(PLACES)} {year}",
                chance.choice(DATES).format(year, year + 5), "|".join(tags), "Oil on oak panel",
                f"{chance.randrange(10, 300)} x {chance.randrange(10, 300)} cm", f"Bequest, {year + 70}",
            ])  # fmt: skip


def catalogue(folder: Path, rows: int = 500_000) -> None:
    write_catalogue(folder / "catalogue.csv", rows)
    measure(f"{rows:,} rows", folder / "library", folder / "catalogue.csv")


def _enlarge(source: Path, target: str, megapixels: int) -> None:
    import pyvips

    image = pyvips.Image.new_from_file(source)
    image.resize((megapixels * 1e6 / image.width / image.height) ** 0.5, kernel="nearest").write_to_file(target)


def scan(folder: Path, megapixels: int = 500) -> None:
    """The scans come after a transaction of other pictures, so that the models are at work while they are decoded."""
    from emile.loaders.pictures import MAX_HELD_BYTES
    from emile.reading import PICTURES_A_TRANSACTION

    others = [paint(folder / "in" / f"{n}.jpg", n, (1024, 768)) for n in range(PICTURES_A_TRANSACTION + 4)]
    scans = {
        "x-baseline.jpg": megapixels,
        "x-strips.tif": megapixels,
        "x-progressive.jpg[interlace]": megapixels,  # refused
        "x-largest-progressive.jpg[interlace]": MAX_HELD_BYTES // 3_000_000,
    }
    with ProcessPoolExecutor(1) as apart:
        for name, size in scans.items():
            apart.submit(_enlarge, others[0], str(folder / "in" / name), size).result()
    measure(f"Scans of {megapixels} megapixels", folder / "library", folder / "in")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.environ["EMILE_CACHE"] = f"{scratch}/cache"
        runs = {"pictures": pictures, "catalogue": catalogue, "scan": scan}
        runs[sys.argv[1]](Path(scratch), *map(int, sys.argv[2:]))

"""The pipeline: sources, to pictures, to observations, to claims, a transaction at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from emile.extractors.versions import extractors_version, pose_is_installed
from emile.filing import Filer
from emile.kg.artworks import IN_LIST, View
from emile.kg.pictures import drop_unused, file_stamp, get_picture, picture_at, put_file, put_reading
from emile.kg.store import among
from emile.loaders.fetch import Downloader
from emile.loaders.pictures import picture_id
from emile.loaders.records import PictureRef, Record
from emile.loaders.sources import load
from emile.ontology.errors import InputError, UsageError
from emile.ontology.values import Effort, Reading
from emile.progress import Progress
from emile.reading import Reader, Settings, Task
from emile.rescoring import Rescorer
from emile.shelf import Shelf

COUNTED_AHEAD = 20_000  # records; a longer source gets a count without a total
RECORDS_A_TRANSACTION = 2000
FETCHED_AHEAD = 64  # records
FETCHERS = 4


@dataclass(frozen=True)
class Options:
    pixels_only: bool = False
    effort: Effort = Effort.STANDARD
    encoder: str | None = None
    detector: Path | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    collection: str = ""
    allow_private: bool = False
    scheduler: str | None = None


@dataclass
class Report:
    """What an ingest did."""

    artworks: int = 0  # that the sources describe
    changed: int = 0  # of those, the new and the altered
    pictures_read: int = 0
    skipped: list[InputError] = field(default_factory=list)


@dataclass(frozen=True)
class _File:
    ref: PictureRef
    path: Path
    stamp: tuple[int, int]
    picture: str


_Item = tuple[Record, list[_File]]


def ingest(shelf: Shelf, sources: Sequence[str], options: Options, progress: Progress) -> Report:
    if not sources:
        raise UsageError("name at least one file, folder or address to ingest")
    downloader = Downloader(shelf.folder.resolve() / "pictures", options.allow_private)
    records = load(sources, downloader, options.columns, options.collection)
    return _Run(shelf, options, downloader, progress).run(records)


class _Run:
    def __init__(self, shelf: Shelf, options: Options, downloader: Downloader, progress: Progress) -> None:
        folders = shelf.weight_folders(options.encoder)
        version = extractors_version(shelf.knowledge.vocabulary, folders, options.effort, options.detector)
        self._store, self._knowledge = shelf.created(), shelf.knowledge
        self._settings = Settings(self._knowledge.vocabulary, folders, options.effort, options.detector, version)
        self._reader = Reader(self._settings, options.scheduler)
        self._filer, self._rescorer = Filer(self._store, options.pixels_only), Rescorer(shelf, self._knowledge)
        self._downloader, self._progress, self._report = downloader, progress, Report()
        self._described: set[str] = set()
        self._changed: set[str] = set()
        self._unsaved: list[InputError] = []

    def run(self, records: Iterator[Record | InputError]) -> Report:
        ahead = list(islice(records, COUNTED_AHEAD))
        total = len(ahead) if len(ahead) < COUNTED_AHEAD else None
        done = 0
        with ThreadPoolExecutor(FETCHERS) as pool, self._reader:
            for items, tasks in self._batches(self._fetched(chain(ahead, records), pool)):
                self._progress.advance("Reading", done, total)
                readings: dict[str, Reading | InputError] = {}
                for task, reading in zip(tasks, self._read(tasks), strict=True):
                    readings[task.picture] = reading
                    self._progress.advance("Reading", done + len(items) * len(readings) // len(tasks), total)
                self._commit(items, readings)
                done += len(items)
        self._progress.advance("Reading", done, done)
        self._rescorer.catch_up(self._progress)
        self._report.artworks, self._report.changed = len(self._described), len(self._changed)
        return self._report

    def _read(self, tasks: Sequence[Task]) -> Iterable[Reading | InputError]:
        if (
            tasks
            and not self._report.pictures_read
            and self._settings.effort != Effort.FAST
            and not pose_is_installed()
        ):
            self._progress.note("Pose is off, because the `pose` extra is not installed.")
        return self._reader.read(tasks) if tasks else ()

    def _fetched(self, records: Iterator[Record | InputError], pool: ThreadPoolExecutor) -> Iterator[_Item]:
        """Each record with those of its pictures that are at hand. Only a new or altered file is hashed."""
        while chunk := list(islice(records, FETCHED_AHEAD)):
            refs = {ref for record in chunk if isinstance(record, Record) for ref in record.pictures}
            paths = {ref: pool.submit(self._downloader.fetch, ref) for ref in refs}
            for record in chunk:
                if isinstance(record, InputError):
                    self._skip(record)
                    continue
                files = []
                for ref in record.pictures:
                    try:
                        files.append(self._identified(ref, paths[ref].result()))
                    except InputError as error:
                        self._skip(error)
                yield record, files

    def _identified(self, ref: PictureRef, path: Path) -> _File:
        try:
            f"{ref.location}{path}".encode()
            stamp = file_stamp(path)
        except UnicodeEncodeError:
            raise InputError(
                ref.location.encode(errors="replace").decode(), "its name is not valid text; rename it"
            ) from None
        except OSError as error:
            raise InputError(ref.location, error.strerror or str(error)) from error
        return _File(ref, path, stamp, picture_at(self._store, ref.location, stamp) or picture_id(path))

    def _batches(self, items: Iterator[_Item]) -> Iterator[tuple[list[_Item], list[Task]]]:
        batch: list[_Item] = []
        tasks: dict[str, Task] = {}
        for item in items:
            batch.append(item)
            tasks |= {f.picture: Task(f.picture, f.path) for f in item[1] if self._needs_reading(f.picture)}
            if len(batch) >= RECORDS_A_TRANSACTION or len(tasks) >= self._reader.pictures_a_transaction:
                yield batch, list(tasks.values())
                batch, tasks = [], {}
        yield batch, list(tasks.values())

    def _needs_reading(self, picture: str) -> bool:
        """A picture that had more effort keeps what that found."""
        known, wanted = get_picture(self._store, picture), self._settings
        if known is None or known.encoder != wanted.folders.encoder or known.effort.rank < wanted.effort.rank:
            return True
        return known.effort == wanted.effort and known.extractors != wanted.version

    def _commit(self, items: Sequence[_Item], readings: Mapping[str, Reading | InputError]) -> None:
        store = self._store
        with store.writing():
            for reading in readings.values():
                if isinstance(reading, Reading):
                    put_reading(store, reading, self._knowledge.version)
                    self._report.pictures_read += 1
            if self._report.pictures_read and store.meta("encoder") != self._settings.folders.encoder:
                store.insert("meta", [("encoder", self._settings.folders.encoder)], "REPLACE")
            ids = [id_ for record, files in items for id_ in self._filer.file(record, self._views(files, readings))]
            drop_unused(store, readings)
            changed = store.column("SELECT id FROM artwork WHERE knowledge = ''")
            self._rescorer.rescore(changed)
            self._save_skipped(items)
        self._described.update(ids)
        self._changed.update(set(changed).intersection(ids))

    def _views(self, files: Sequence[_File], readings: Mapping[str, Reading | InputError]) -> list[View]:
        views = []
        for file in files:
            ref, reading = file.ref, readings.get(file.picture)
            if isinstance(reading, InputError):
                self._skip(InputError(ref.location, reading.cause))
            elif get_picture(self._store, file.picture) is None:
                self._skip(InputError(ref.location, "it was removed from the library meanwhile; ingest it again"))
            else:
                put_file(self._store, ref.location, ref.name, file.path, file.picture, file.stamp)
                canvas = ref.canvas + ("#xywh={},{},{},{}".format(*ref.canvas_xywh) if ref.canvas_xywh else "")
                views.append(View(file.picture, ref.location, ref.name, canvas, *(ref.canvas_wh or (None, None))))
        return views

    def _skip(self, error: InputError) -> None:
        self._report.skipped.append(error)
        self._unsaved.append(error)
        self._progress.skip(error)

    def _save_skipped(self, items: Sequence[_Item]) -> None:
        """For `status`. A file is forgiven once it goes in."""
        causes = {error.source.encode(errors="replace").decode(): error.cause for error in self._unsaved}
        mended = {f.ref.location for _, files in items for f in files} | {record.origin for record, _ in items}
        self._store.sql.execute(f"DELETE FROM skipped WHERE source {IN_LIST}", (among(mended - set(causes)),))
        self._store.sql.executemany(
            "INSERT INTO skipped VALUES (?, ?) ON CONFLICT DO UPDATE SET cause = ?2 WHERE cause <> ?2",
            [(source, cause.encode(errors="replace").decode()) for source, cause in causes.items()],
        )
        self._unsaved.clear()

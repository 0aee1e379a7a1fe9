"""The pipeline: sources, to pictures, to observations, to claims, a transaction at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from multiprocessing.pool import ThreadPool
from pathlib import Path

from emile.additions import Additions
from emile.extractors.versions import extractors_version, left_out
from emile.facets import LibraryFacets
from emile.filing import Filer
from emile.kg.artworks import View
from emile.kg.pictures import drop_unused, file_stamp, get_picture, picture_at, put_file
from emile.kg.store import IN_LIST, among
from emile.loaders.fetch import Downloader
from emile.loaders.pictures import picture_id
from emile.loaders.records import PictureRef, Record
from emile.loaders.sources import Items, load_each
from emile.ontology.errors import InputError, UsageError
from emile.ontology.values import Effort, Reading
from emile.progress import Progress
from emile.reading import Reader, Settings, Task
from emile.rescoring import BATCH, Rescorer
from emile.shelf import Shelf

COUNTED_AHEAD = 20_000  # records; a longer source gets a count without a total
RECORDS_A_TRANSACTION = 8000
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
    parts: str = ""  # a model's name or file
    facets: Sequence[Path] = ()  # files to take in


@dataclass
class Report:
    """What an ingest did."""

    artworks: int = 0  # that the sources describe
    changed: int = 0  # of those, the new and the altered
    pictures_read: int = 0
    skipped: list[InputError] = field(default_factory=list)
    ids: list[str] = field(default_factory=list, repr=False)  # of the artworks, in the order of the sources


@dataclass(frozen=True)
class _File:
    ref: PictureRef
    path: Path
    stamp: tuple[int, int]
    picture: str


_Found = tuple[str, Record | InputError]  # with the source that the user gave
_Item = tuple[str, Record, list[_File]]


def ingest(shelf: Shelf, sources: Sequence[str], options: Options, progress: Progress) -> Report:
    """Whatever can be wrong with the call is found before a library is made."""
    if not sources:
        raise UsageError("name at least one file, folder or address to ingest")
    folders, vocabulary = shelf.weight_folders(options.encoder), shelf.knowledge.vocabulary
    downloader = Downloader(shelf.folder.resolve() / "pictures", options.allow_private)
    streams = load_each(sources, downloader, options.columns, options.collection)
    detector = options.detector and options.detector.absolute()
    version = extractors_version(vocabulary, folders, options.effort, detector)
    settings = Settings(vocabulary, folders, options.effort, detector, version)
    if options.scheduler:
        from emile.cluster import ClusterReader

        reader: Reader = ClusterReader(settings, options.scheduler, progress)
    else:
        reader = Reader(settings)
    with reader:
        if (options.encoder or detector) and not shelf.exists:
            reader.prepare()
        additions = _additions(shelf, options, folders.encoder, progress)
        return _Run(shelf, reader, downloader, additions, options.pixels_only, progress).run(streams)


def _additions(shelf: Shelf, options: Options, encoder: str, progress: Progress) -> Additions:
    """Their models are copied into the library, whose vocabulary then has their concepts."""
    asked = []
    if options.parts:
        from emile.parts_models import parts_addition

        asked.append(parts_addition(shelf, options.parts))
    for path in options.facets:
        LibraryFacets(shelf, progress).install(path, encoder)
    shelf.created()
    return Additions(shelf, asked, progress, encoder)


class _Run:
    def __init__(
        self, shelf: Shelf, reader: Reader, downloader: Downloader, additions: Additions, pixels_only: bool,
        progress: Progress,
    ) -> None:  # fmt: skip
        self._store, self._knowledge = shelf.store, shelf.knowledge
        self._reader, self._settings = reader, reader.settings
        self._filer, self._rescorer = Filer(self._store, pixels_only), Rescorer(shelf, self._knowledge)
        self._additions = additions
        self._downloader, self._progress, self._report = downloader, progress, Report()
        self._described: dict[str, None] = {}
        self._changed: set[str] = set()
        self._skipped: set[tuple[str, str]] = set()
        self._unsaved: list[tuple[str, str, str]] = []

    def run(self, streams: Mapping[str, Items]) -> Report:
        records = ((given, record) for given, stream in streams.items() for record in stream)
        ahead = list(islice(records, COUNTED_AHEAD))
        total, done = len(ahead) if len(ahead) < COUNTED_AHEAD else None, 0
        with ThreadPool(FETCHERS) as pool:  # unlike an executor, it does not hold up Ctrl-C for a slow download
            for items, tasks, last in self._batches(self._fetched(chain(ahead, records), pool)):
                self._progress.advance("Reading", done, total)
                readings: dict[str, Reading | InputError] = {}
                for task, reading in zip(tasks, self._read(tasks), strict=True):
                    self._progress.advance("Reading", done + len(items) * len(readings) // len(tasks), total)
                    readings[task.picture] = reading
                with self._store.writing():
                    self._file(items, readings, last)
                    self._save_skipped(items, list(streams) if last else [])
                done += len(items)
        self._progress.advance("Reading", done, done)
        if conflicts := self._filer.conflicts:
            self._progress.note(
                f"Rows that repeat an id under another title: {len(conflicts):,}, the first at {conflicts[0]}. "
                "Rows of one id are one work, and the first title stands."
            )
        self._rescorer.catch_up(self._progress)
        self._report.artworks, self._report.changed = len(self._described), len(self._changed)
        self._report.ids = list(self._described)
        return self._report

    def _read(self, tasks: Sequence[Task]) -> Iterator[Reading | InputError]:
        unread = {task.picture: task for task in tasks if self._needs_reading(task.picture)}
        if unread and not self._report.pictures_read and (note := left_out(self._settings.effort)):
            self._progress.note(note)
        readings = self._reader.read(list(unread.values()))
        for task in tasks:
            fresh = next(readings) if task.picture in unread else None
            yield fresh if isinstance(fresh, InputError) else self._additions.completed(task, fresh)

    def _fetched(self, records: Iterator[_Found], pool: ThreadPool) -> Iterator[_Item]:
        """Each record with those of its pictures that are at hand."""
        while chunk := list(islice(records, FETCHED_AHEAD)):
            refs = dict.fromkeys(ref for _, record in chunk if isinstance(record, Record) for ref in record.pictures)
            paths = {ref: pool.apply_async(self._downloader.fetch, [ref]) for ref in refs}
            for given, record in chunk:
                if isinstance(record, InputError):
                    self._skip(record, given)
                    continue
                files = []
                for ref in record.pictures:
                    try:
                        files.append(self._identified(ref, paths[ref].get()))
                    except InputError as error:
                        self._skip(error, given)
                yield given, record, files

    def _identified(self, ref: PictureRef, path: Path) -> _File:
        """Only a new or altered file is hashed."""
        if _text(names := f"{ref.location}{path}") != names:
            raise InputError(_text(ref.location), "its name is not UTF-8; rename it")
        try:
            stamp = file_stamp(path)
        except OSError as error:
            raise InputError(ref.location, error.strerror or str(error)) from error
        return _File(ref, path, stamp, picture_at(self._store, ref.location, stamp) or picture_id(path))

    def _batches(self, items: Iterator[_Item]) -> Iterator[tuple[list[_Item], list[Task], bool]]:
        """The records of each transaction, the pictures to read for it, and whether it is the last."""
        batch: list[_Item] = []
        tasks: dict[str, Task] = {}
        files = 0
        for item in items:
            batch.append(item)
            files += len(item[2])
            tasks |= {
                f.picture: Task(f.picture, f.path)
                for f in item[2]
                if self._needs_reading(f.picture) or self._additions.lacking(f.picture)
            }
            if len(batch) >= RECORDS_A_TRANSACTION or files >= BATCH or len(tasks) >= self._reader.at_once:
                yield batch, list(tasks.values()), False
                batch, tasks, files = [], {}, 0
        yield batch, list(tasks.values()), True

    def _needs_reading(self, picture: str) -> bool:
        """A picture that had more effort keeps what that found."""
        known, wanted = get_picture(self._store, picture), self._settings
        if known is None or known.encoder != wanted.folders.encoder or known.effort.rank < wanted.effort.rank:
            return True
        return known.effort == wanted.effort and known.extractors != wanted.version

    def _file(self, items: Sequence[_Item], readings: Mapping[str, Reading | InputError], last: bool) -> None:
        store = self._store
        for reading in readings.values():
            if isinstance(reading, Reading):
                self._rescorer.keep(reading)
                self._report.pictures_read += 1
        if self._report.pictures_read and store.meta("encoder") != self._settings.folders.encoder:
            store.insert("meta", [("encoder", self._settings.folders.encoder)], "REPLACE")
        ids = self._filer.file([(record, self._views(given, files, readings)) for given, record, files in items], last)
        drop_unused(store, readings)
        if changed := store.column("SELECT id FROM artwork WHERE knowledge = ''"):
            self._rescorer.rescore(changed)
        self._described |= dict.fromkeys(ids)
        self._changed.update(set(changed).intersection(ids))

    def _views(self, given: str, files: Sequence[_File], readings: Mapping[str, Reading | InputError]) -> list[View]:
        views = []
        for file in files:
            ref, reading = file.ref, readings.get(file.picture)
            if isinstance(reading, InputError):
                self._skip(InputError(ref.location, reading.cause), given)
            elif get_picture(self._store, file.picture) is None:
                self._skip(
                    InputError(ref.location, "it was removed from the library meanwhile; ingest it again"), given
                )
            else:
                put_file(self._store, ref.location, ref.name, file.path, file.picture, file.stamp)
                canvas = ref.canvas + ("#xywh={},{},{},{}".format(*ref.canvas_xywh) if ref.canvas_xywh else "")
                views.append(View(file.picture, ref.location, ref.name, canvas, *(ref.canvas_wh or (None, None))))
        return views

    def _skip(self, error: InputError, given: str) -> None:
        """Once, though several records name the same bad file."""
        if (key := (_text(error.source), _text(error.cause))) not in self._skipped:
            self._skipped.add(key)
            self._unsaved.append((*key, _text(given)))
            self._report.skipped.append(InputError(*key))  # without the traceback, which holds on to much
            self._progress.skip(error)

    def _save_skipped(self, items: Sequence[_Item], finished: Sequence[str]) -> None:
        """For `status`. An input is forgiven once it goes in, or once its source has been read through without it."""
        store = self._store
        store.insert("skipped", self._unsaved, "IGNORE")
        self._unsaved.clear()
        mended = {f.ref.location for *_, files in items for f in files} | {record.catalogue for _, record, _ in items}
        earlier = store.rows(
            f"SELECT source, cause FROM skipped WHERE source {IN_LIST} "
            f"UNION SELECT source, cause FROM skipped WHERE ? AND given {IN_LIST}",
            among(mended),
            bool(finished),
            among(finished),
        )
        store.sql.executemany("DELETE FROM skipped WHERE source = ? AND cause = ?", set(earlier) - self._skipped)


def _text(name: str) -> str:
    return name.encode(errors="replace").decode()

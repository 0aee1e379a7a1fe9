"""The commands that fill a library and look after it."""

from pathlib import Path
from typing import Annotated

import typer

from emile.cli.options import HERE, EncoderName, Folder, Format, PackName, Rows, Work, opened, pairs
from emile.cli.output import print_rows, say
from emile.ontology.values import Effort

app = typer.Typer()
review = typer.Typer(no_args_is_help=True, help="Accept, reject or add claims. Decisions outrank the machine.")
neo4j = typer.Typer(no_args_is_help=True, help="Keep a Neo4j server up to date.")

Named = Annotated[str, typer.Argument(metavar="CONCEPT", help="An id, a name or an Iconclass code.")]
Who = Annotated[str, typer.Option(help="Who decides; by default, your user name.")]
Note = Annotated[str, typer.Option(help="Why.")]


@app.command()
def ingest(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="Pictures, folders, catalogues or addresses.")
    ],
    pixels_only: Annotated[bool, typer.Option("--pixels-only", help="Ignore titles, file names and captions.")] = False,
    effort: Annotated[
        Effort,
        typer.Option(case_sensitive=False, help="fast only classifies; thorough uses a larger model, of 3.6 GB."),
    ] = Effort.STANDARD,
    encoder: EncoderName = None,
    detector: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An Ultralytics model, or one that you trained.")
    ] = None,
    parts: Annotated[
        str,
        typer.Option(
            metavar="MODEL", help="Label the parts of line drawings: people, a model trained here, or a file."
        ),
    ] = "",
    facet: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Take in a facet that was trained elsewhere.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=HEADER", help="Name the id, image, title, artist, date or subject column."),
    ] = None,
    collection: Annotated[str, typer.Option(help="Put this before the catalogue's ids.")] = "",
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Let remote documents name private addresses.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Read the pictures on this Dask cluster.")
    ] = None,
    base_iri: Annotated[str, typer.Option(metavar="IRI", help="Where a new library's IRIs start.")] = "",
    pack: PackName = "",
    library: Folder = HERE,
) -> None:
    """Read pictures and catalogues into the library. Exits with 1 if some were skipped."""
    with opened(library, base_iri, pack) as works:
        try:
            report = works.ingest(
                *sources, pixels_only=pixels_only, effort=effort, encoder=encoder, detector=detector,
                columns=pairs(column, "--column ROLE=HEADER"), collection=collection, allow_private=allow_private,
                scheduler=scheduler, parts=parts, facets=facet or (),
            )  # fmt: skip
        except KeyboardInterrupt:
            say("\nInterrupted. The same command goes on from here.")
            raise
        say(
            f"Artworks: {report.artworks:,} ({report.changed:,} new or changed). "
            f"Pictures read: {report.pictures_read:,}. Skipped: {len(report.skipped):,}."
        )


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="A turtle, nquads or jsonld export.")], library: Folder = HERE
) -> None:
    """Add the artworks of an RDF export, with their evidence and decisions."""
    with opened(library) as works:
        say(f"Artworks imported: {works.import_rdf(file):,}.")


@app.command()
def remove(
    artworks: Annotated[list[str], typer.Argument(metavar="ARTWORK...", help="Ids, file names or paths.")],
    library: Folder = HERE,
) -> None:
    """Remove artworks with their claims and decisions. Picture files stay."""
    with opened(library) as works:
        say(f"Removed {', '.join(works.remove(*artworks))}.")


@app.command()
def status(format: Rows = Format.TABLE, library: Folder = HERE) -> None:
    """Count what the library holds, and list the skipped inputs."""
    with opened(library) as works:
        print_rows(works.status(), format)


@app.command()
def check(
    reason: Annotated[bool, typer.Option("--reason", help="Also run HermiT on the ontology. It needs Java.")] = False,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Check the record, the vocabulary and the picture files. Exits with 1 if there is a problem."""
    with opened(library) as works:
        found = works.check(reason)
    if found.empty and format == Format.TABLE:
        say("No problems found.")
    else:
        print_rows(found, format)
    raise typer.Exit(int(not found.empty))


@app.command()
def duplicates(
    least: Annotated[float, typer.Option(min=0.8, max=1, help="The least likeness of a pair.")] = 0.95,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """List pairs of artworks that are probably photographs of the same work."""
    with opened(library) as works:
        print_rows(works.duplicates(least), format)


@review.command("add", help="Assert a claim that the machine did not propose.")
@review.command()
def accept(
    artwork: Work, concept: Named, who: Who = "", note: Note = "", format: Rows = Format.TABLE, library: Folder = HERE
) -> None:
    """Assert a claim."""
    with opened(library) as works:
        print_rows(works.review.accept(artwork, concept, who, note), format)


@review.command()
def reject(
    artwork: Work, concept: Named, who: Who = "", note: Note = "", format: Rows = Format.TABLE, library: Folder = HERE
) -> None:
    """Rule a claim out."""
    with opened(library) as works:
        print_rows(works.review.reject(artwork, concept, who, note), format)


@review.command()
def load(
    table: Annotated[Path, typer.Argument(help="Columns: artwork or file, concept, verdict; perhaps who, when, note.")],
    who: Who = "",
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Record the decisions of a table."""
    with opened(library) as works:
        print_rows(works.review.load(table, who), format)


@review.command()
def undo(
    number: Annotated[int | None, typer.Argument(max=2**62, min=1, help="By default, the latest.")] = None,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Withdraw a decision."""
    with opened(library) as works:
        print_rows(works.review.undo(number), format)


@review.command()
def history(
    artwork: Annotated[str | None, typer.Argument(help="By default, all.")] = None,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """List the decisions, with who made them and when."""
    with opened(library) as works:
        print_rows(works.review.history(artwork), format)


@neo4j.command()
def sync(
    replace: Annotated[bool, typer.Option("--replace", help="Take the database over from another library.")] = False,
    library: Folder = HERE,
) -> None:
    """Send what changed to EMILE_NEO4J_URI. The password comes from EMILE_NEO4J_PASSWORD."""
    with opened(library) as works:
        done = works.sync_neo4j(replace)
        say(f"Artworks written: {done.artworks:,}. Artworks removed: {done.removed_artworks:,}.")

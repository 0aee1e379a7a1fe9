"""Finds which columns of a catalogue play which role, by the names that museums give them."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from unicodedata import normalize

from emile.ontology.tables import column_key

ROLES = ("id", "image", "title", "artist", "date", "subject")  # those that a user may name

# Best first. An accession number outlives a database's own id.
ACCESSION_NAMES = """accession_number accession_no accession_num accession_nr acno acc_no accession object_number
    object_no museum_number inventory_number inventory_no inventory_nr inventory inv_no inv_nr inv inventarnummer
    inventarisnummer objectnummer numero_d_inventaire numero_inventaire n_d_inventaire numero_di_inventario
    numero_de_inventario inventario"""
_NAMES = {
    "id": f"""{ACCESSION_NAMES} id object_id artwork_id work_id identifier item_id record_id catalogue_number
        catalog_number cat_no""",
    "image": """file file_name file_path image_file image_file_name image_path image_name image images picture pictures
        photo photos img image_url image_urls image_link primary_image primary_image_url jpg_link img_url picture_url
        photo_url iiif_url bild bilddatei datei dateiname fichier immagine imagen afbeelding bestand
        primary_image_small thumbnail_url thumbnail""",
    "title": """title titles object_title artwork_title work_title primary_title title_of_work titel titre titolo
        titulo""",
    "artist": """artist artists artist_name artist_display_name all_artists creator creators maker author painter
        attribution artist_maker artist_title principal_maker primary_maker kunstler artiste auteur artista autore autor
        kunstenaar vervaardiger""",
    "date": """date object_date date_text display_date date_display date_created creation_date date_made
        production_date date_statement dated dating datierung datering datation fecha year jahr annee anno jaar datum
        timeframe century""",
    "subject": """subject subjects subject_depict subject_terms subject_matter tags keywords iconclass iconclass_code
        iconclass_codes iconclass_notation iconography depicts sujet sujets soggetto onderwerp schlagworte tema""",
    "earliest": "object_begin_date begin_date begin_year start_year date_start date_begin earliest earliest_date",
    "latest": "object_end_date end_date end_year date_end latest latest_date",
    "collection": "repository institution museum collection",
    # These are as often something else, so each counts only where the rest of the row bears it out.
    "link": "url link path uri",
    "name": "name label object_name caption",
}
_MANY = {"image", "subject", "link"}
_RANKS = {
    name.replace("_", ""): (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())
}

Roles = Mapping[str, tuple[int, ...]]  # the positions of each role's columns, best first


@lru_cache(maxsize=4096)
def plain_name(header: str) -> str:
    """`Künstler`, `kunstler` and `KUNSTLER:` are one name, as are `dateText` and `Date text`."""
    return re.sub("[_\u0300-\u036f]", "", normalize("NFD", column_key(header)))


def role_of(header: str) -> tuple[str, int] | None:
    """A header's role, and its rank among that role's names."""
    name = plain_name(header)
    if name in _RANKS:
        return _RANKS[name]
    numbered = _RANKS.get(name.rstrip("0123456789"))  # Image 2, Subject1
    if numbered and numbered[0] in _MANY:
        return numbered
    # Title (English), Date [text], dc:title
    bare = _RANKS.get(plain_name(re.sub(r"^dc(?:terms)?[:._]|[(\[].*[)\]]$", "", header, flags=re.I)))
    return (bare[0], bare[1] + len(_RANKS)) if bare else None


def is_accession_number(header: str) -> bool:
    found = role_of(header)
    return found is not None and found[0] == "id" and found[1] < len(ACCESSION_NAMES.split())


def missing_columns(headers: Sequence[str], chosen: Mapping[str, str]) -> str:
    """A message if the user named a column that isn't there."""
    missing = [header for header in chosen.values() if plain_name(header) not in map(plain_name, headers)]
    return f"has no column {missing[0]!r}; its columns are {listing(headers)}" if missing else ""


def listing(headers: Sequence[str]) -> str:
    return ", ".join(filter(None, headers[:60])) + (", ..." if len(headers) > 60 else "")


@lru_cache(maxsize=256)
def find_roles(headers: tuple[str, ...], chosen: tuple[tuple[str, str], ...]) -> Roles:
    """`chosen` pairs a role with the header that the user named for it, which then is that role's only column."""
    named = {
        role: positions
        for role, wanted in chosen
        if (positions := tuple(n for n, header in enumerate(headers) if plain_name(header) == plain_name(wanted)))
    }
    ranked = sorted(
        (found, position)
        for position, header in enumerate(headers)
        if (found := role_of(header)) and not any(position in positions for positions in named.values())
    )
    roles: dict[str, tuple[int, ...]] = {}
    for (role, _), position in ranked:
        roles[role] = (*roles.get(role, ()), position)
    roles |= named
    if "image" in named:
        roles.pop("link", None)
    elif len(headers) == 1 and "link" in roles:  # a bare list of addresses
        roles["image"] = roles.pop("link")
    if "date" in named:
        roles = {role: positions for role, positions in roles.items() if role not in {"earliest", "latest"}}
    # A table of people has names too, but neither artists nor pictures.
    if (names := roles.pop("name", None)) and "title" not in roles and roles.keys() & {"artist", "image"}:
        roles["title"] = tuple(n for n in names if "artist" in roles or plain_name(headers[n]) != "label")
    return {role: positions for role, positions in roles.items() if positions}


def describes_artworks(roles: Roles, sure: bool) -> bool:
    """Unless the user vouches for the file, a list of file names or of titles alone is no catalogue."""
    found = roles.keys() & set(ROLES)
    if found & {"title", "image"} or {"id", "artist"} <= found:
        return sure or len(found) > 1
    return False

"""The parameters that the pages and the JSON API share."""

from typing import Annotated

from fastapi import Depends, File, Query, Request, UploadFile

from emile.web.desks import Desks
from emile.web.views.collection import Order, Selection
from emile.web.views.uploads import MOST_MB

MOST_BYTES = 4 << 20  # of a request that carries no picture
MOST_UPLOADED_BYTES = MOST_MB << 20
LONGEST = 1000  # characters of a search, a title or a note

Page = Annotated[int, Query(ge=1, le=10**7, description="From 1.")]
Skip = Annotated[int, Query(ge=0, le=10**9, description="How many to pass over.")]
Upload = Annotated[UploadFile, File(description=f"A picture in any format that an ingest reads, up to {MOST_MB} MB.")]


async def _desks(request: Request) -> Desks:
    return request.app.state.desks


async def _selection(
    q: Annotated[
        str, Query(max_length=LONGEST, description="Names, Iconclass codes, or words of a title or artist.")
    ] = "",
    look: Annotated[bool, Query(description="Compare `q` with the pictures themselves.")] = False,
    concept: Annotated[list[str] | None, Query(max_length=50, description="Asserted of each work. Repeat it.")] = None,
    artist: Annotated[str, Query(description="The whole name. Case and accents do not matter.")] = "",
    century: Annotated[int, Query(ge=0, le=100, description="Of the middle of the date.")] = 0,
    years: Annotated[str, Query(description="Such as 1451-1500, for the middle of the date.")] = "",
    sort: Order = "best",
    page: Page = 1,
) -> Selection:
    return Selection(q, look, concept or [], artist, century, years, sort, page)


Lender = Annotated[Desks, Depends(_desks)]
Selected = Annotated[Selection, Depends(_selection)]

"""Which person a symbol belongs to."""

from collections.abc import Sequence

from emile.ontology.values import Observation

WORN = 0.7  # of a symbol's box that lies in its bearer's


def bearer(symbol: Observation, people: Sequence[Observation]) -> int | None:
    """The smallest sure person whose box, with some room for a halo or a staff, holds most of the symbol."""
    holding = [
        (person.box.area, person.person)
        for person in people
        if person.asserted and person.box and symbol.box
        and person.box.grown(0.15).shared_area(symbol.box) >= WORN * symbol.box.area
    ]  # fmt: skip
    return min(holding, default=(0.0, None))[1]

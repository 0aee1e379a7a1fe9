"""Checks the schema and a vocabulary against each other with the HermiT reasoner."""

import shutil
from collections.abc import Iterable
from io import BytesIO

import owlready2
import rdflib
from pyoxigraph import Quad, RdfFormat, serialize

from emile.ontology.errors import InputError, UsageError
from emile.ontology.skos import vocabulary_quads
from emile.ontology.triples import SCHEMA
from emile.ontology.vocabulary import SCHEMA_IRI, Vocabulary


def check(vocabulary: Vocabulary, also: Iterable[Quad] = ()) -> None:
    """Raise InputError if they, with any further triples, contradict each other or leave a class impossible."""
    if not shutil.which(owlready2.JAVA_EXE):
        raise UsageError("the HermiT reasoner needs Java, and there is no `java` on the PATH; install Java 17 or later")
    graph = rdflib.Graph().parse(SCHEMA)  # owlready2 reads no Turtle
    graph.parse(data=serialize([*vocabulary_quads(vocabulary), *also], format=RdfFormat.N_TRIPLES), format="nt")
    world = owlready2.World()
    try:
        triples = BytesIO(graph.serialize(format="nt", encoding="utf-8"))
        world.get_ontology(SCHEMA_IRI.rstrip(":")).load(fileobj=triples, format="ntriples")
        owlready2.sync_reasoner_hermit(world, debug=0)
        impossible = [class_.iri for class_ in world.inconsistent_classes() if class_ is not owlready2.Nothing]
    except owlready2.OwlReadyInconsistentOntologyError as error:
        raise InputError("the vocabulary", "HermiT finds that it contradicts the schema") from error
    except owlready2.OwlReadyJavaError as error:
        raise UsageError(f"HermiT did not run. {str(error)[:500]}") from error
    finally:
        world.close()
    if impossible:
        raise InputError("the schema", f"HermiT finds that nothing can be a {' or a '.join(impossible)}")

"""The RDF prefixes of exports, predeclared for every SPARQL query."""

from emile.ontology.vocabulary import SCHEMA_IRI

PACKS = {"icon": "urn:emile:christian:", "mixtec": "urn:emile:mixtec:"}
PREFIXES = {
    "emile": SCHEMA_IRI,
    **PACKS,
    "iconclass": "http://iconclass.org/",
    "crm": "http://www.cidoc-crm.org/cidoc-crm/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "oa": "http://www.w3.org/ns/oa#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}

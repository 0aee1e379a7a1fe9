// Which figures, scenes, symbols and poses appear with a concept, and in what share of its works?
// $concept (concept, default lily): a figure, scene, symbol, pose, facet's class or part
// $limit (count, default 50): the most rows

MATCH (:Concept {id: $concept})<-[:SHOWS_SYMBOL|SHOWS_SCENE|DEPICTS|SHOWS_POSE|HAS_FACET|SHOWS_PART]-(a:Artwork)
WITH count(a) AS everything
MATCH (:Concept {id: $concept})<-[:SHOWS_SYMBOL|SHOWS_SCENE|DEPICTS|SHOWS_POSE|HAS_FACET|SHOWS_PART]-(:Artwork)
      -[:SHOWS_SYMBOL|SHOWS_SCENE|DEPICTS|SHOWS_POSE]->(other:Concept)
WHERE other.id <> $concept
WITH everything, other, count(*) AS works
RETURN other.id AS concept, other.kind AS kind, works, round(1.0 * works / everything, 3) AS share
ORDER BY works DESC, concept LIMIT $limit

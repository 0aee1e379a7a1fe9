// How does a facet vary by artist?
// $facet (facet, default genre): its name
// $limit (count, default 200): the most rows

MATCH (a:Artwork)-[:HAS_FACET]->(c:Concept)
WHERE c.family = $facet AND a.artist IS NOT NULL
RETURN a.artist AS artist, c.id AS concept, count(*) AS works
ORDER BY artist, works DESC, concept LIMIT $limit

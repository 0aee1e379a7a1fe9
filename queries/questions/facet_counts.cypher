// How many works are of each class of each facet?
// $limit (count, default 200): the most rows

MATCH (:Artwork)-[:HAS_FACET]->(c:Concept)
WITH c, count(*) AS works
RETURN c.family AS facet, c.id AS concept, c.label AS label, works
ORDER BY facet, works DESC, concept LIMIT $limit

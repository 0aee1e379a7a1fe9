// How many drawings have each part?
// $limit (count, default 200): the most rows

MATCH (:Artwork)-[:SHOWS_PART]->(c:Concept)
WITH c, count(*) AS works
RETURN c.family AS drawing, c.id AS part, works
ORDER BY drawing, works DESC, part LIMIT $limit

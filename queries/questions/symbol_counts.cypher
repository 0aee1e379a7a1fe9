// How many works show each symbol?
// $limit (count, default 50): the most rows

MATCH (:Artwork)-[:SHOWS_SYMBOL]->(c:Concept)
WITH c, count(*) AS works
RETURN c.id AS symbol, c.label AS label, works
ORDER BY works DESC, symbol LIMIT $limit

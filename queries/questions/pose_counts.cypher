// How many works show each pose?
// $limit (count, default 50): the most rows

MATCH (:Artwork)-[:SHOWS_POSE]->(c:Concept)
WITH c, count(*) AS works
RETURN c.id AS pose, c.label AS label, works
ORDER BY works DESC, pose LIMIT $limit

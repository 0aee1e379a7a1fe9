// How many works show each scene?
// $limit (count, default 50): the most rows

MATCH (:Artwork)-[:SHOWS_SCENE]->(c:Concept)
WITH c, count(*) AS works
RETURN c.id AS scene, c.label AS label, works
ORDER BY works DESC, scene LIMIT $limit

// How many works depict each figure?
// $limit (count, default 50): the most rows

MATCH (:Artwork)-[:DEPICTS]->(c:Concept)
WITH c, count(*) AS works
RETURN c.id AS figure, c.label AS label, works
ORDER BY works DESC, figure LIMIT $limit

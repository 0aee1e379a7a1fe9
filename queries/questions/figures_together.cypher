// Which figures are most often depicted together?
// $limit (count, default 50): the most rows

MATCH (one:Concept)<-[:DEPICTS]-(:Artwork)-[:DEPICTS]->(two:Concept)
WHERE one.id < two.id
RETURN one.id AS figure, two.id AS other, count(*) AS works
ORDER BY works DESC, figure, other LIMIT $limit

// Which figures and scenes does an artist show?
// $artist (artist): any words of the name
// $limit (count, default 50): the most rows

MATCH (a:Artwork)-[:DEPICTS|SHOWS_SCENE]->(c:Concept)
WHERE a.artist IN $artist
RETURN a.artist AS artist, c.id AS concept, c.kind AS kind, count(*) AS works
ORDER BY works DESC, artist, concept LIMIT $limit

// Which symbols appear with a figure although the vocabulary does not list them for it? Rare ones count for more.
// $figure (figure, default jerome): with whom
// $limit (count, default 50): the most rows

MATCH (figure:Concept {id: $figure})<-[:DEPICTS]-(:Artwork)-[:SHOWS_SYMBOL]->(s:Concept)
WITH figure, s, count(*) AS works
WHERE NOT EXISTS { MATCH (figure)-[:HAS_TYPE*0..1]->(:Concept)-[:HAS_ATTRIBUTE]->(s) }
RETURN s.id AS symbol, works, round(works * s.rarity, 2) AS score
ORDER BY score DESC, symbol LIMIT $limit

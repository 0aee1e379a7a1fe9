// Which works show symbols but no figure or scene that is sure enough to assert? Rare symbols come first.
// $limit (count, default 50): the most rows

MATCH (a:Artwork)-[shown:SHOWS_SYMBOL]->(symbol:Concept)
WHERE NOT EXISTS { MATCH (a)-[:DEPICTS|SHOWS_SCENE]->(:Concept) }
WITH a, sum(shown.confidence * symbol.rarity) AS total, collect(symbol.id) AS symbols
RETURN a.id AS artwork, a.file AS file, a.title AS title, round(total, 4) AS score, symbols
ORDER BY score DESC, artwork LIMIT $limit

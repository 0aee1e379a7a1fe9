// Whose attribute is a symbol, and in how many works does each of them appear with it?
// $symbol (symbol, default lion): the attribute
// $limit (count, default 50): the most rows

MATCH (f:Concept)-[has:HAS_ATTRIBUTE]->(symbol:Concept {id: $symbol})
WHERE f.kind = 'figure' AND has.weight > 0
OPTIONAL MATCH (f)<-[:DEPICTS]-(a:Artwork)-[:SHOWS_SYMBOL]->(symbol)
RETURN f.id AS figure, has.weight AS weight, count(a.id) AS works
ORDER BY works DESC, weight DESC, figure LIMIT $limit

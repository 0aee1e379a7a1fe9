// Which works depict a figure without one of its symbols?
// $figure (figure, default peter): whom
// $symbol (symbol, default keys): without what, or anything narrower
// $limit (count, default 50): the most rows

MATCH (:Concept {id: $figure})<-[depicts:DEPICTS]-(a:Artwork)
WHERE NOT EXISTS { MATCH (a)-[:SHOWS_SYMBOL]->(:Concept)-[:BROADER*0..5]->(:Concept {id: $symbol}) }
RETURN a.id AS artwork, a.file AS file, a.title AS title, depicts.confidence AS confidence
ORDER BY confidence DESC, artwork LIMIT $limit

// Which works show a figure's symbols without depicting that figure?
// $figure (figure, default virgin_mary): whose symbols
// $limit (count, default 50): the most rows

MATCH (:Concept {id: $figure})-[has:HAS_ATTRIBUTE]->(symbol:Concept)<-[shown:SHOWS_SYMBOL]-(a:Artwork)
WHERE has.weight > 0 AND coalesce(symbol.family, '') <> 'looks'
  AND NOT EXISTS { MATCH (a)-[:DEPICTS]->(:Concept {id: $figure}) }
WITH a, sum(has.weight * shown.confidence * symbol.rarity) AS total, collect(symbol.id) AS symbols
RETURN a.id AS artwork, a.file AS file, a.title AS title, round(total, 4) AS score, symbols
ORDER BY score DESC, artwork LIMIT $limit

// Which works show a figure's symbols without depicting that figure?
// $figure (figure, default virgin_mary): whose symbols
// $limit (count, default 50): the most rows
// $bodily is not asked for: it lists the pack's families of looks, which are nobody's symbols.

MATCH (:Concept {id: $figure})-[has:HAS_ATTRIBUTE]->(symbol:Concept)<-[shown:SHOWS_SYMBOL]-(a:Artwork)
WHERE has.weight > 0 AND NOT coalesce(symbol.family, '') IN $bodily
  AND NOT EXISTS { MATCH (a)-[:DEPICTS]->(:Concept {id: $figure}) }
WITH a, sum(has.weight * shown.confidence * symbol.rarity) AS total, collect(symbol.id) AS symbols
RETURN a.id AS artwork, a.file AS file, a.title AS title, round(total, 4) AS score, symbols
ORDER BY score DESC, artwork LIMIT $limit

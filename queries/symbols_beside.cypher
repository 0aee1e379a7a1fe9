// Which symbols appear in some work together with this one? $symbol is its id.

MATCH (:Concept {id: $symbol})<-[:SHOWS_SYMBOL]-(:Artwork)-[:SHOWS_SYMBOL]->(other:Concept)
WHERE other.id <> $symbol
WITH DISTINCT other
RETURN other.id AS symbol, other.rarity AS rarity, other.family AS family

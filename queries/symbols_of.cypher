// Which symbols does this work show? $artwork is its id.

MATCH (:Artwork {id: $artwork})-[:SHOWS_SYMBOL]->(symbol:Concept)
RETURN symbol.id AS symbol, symbol.rarity AS rarity, symbol.family AS family

// Which work most surely shows both of these symbols? $symbol and $other are their ids.

MATCH (:Concept {id: $symbol})<-[one:SHOWS_SYMBOL]-(a:Artwork)-[two:SHOWS_SYMBOL]->(:Concept {id: $other})
RETURN a.id AS artwork
ORDER BY one.confidence * two.confidence DESC, artwork LIMIT 1

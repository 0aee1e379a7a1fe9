// Which symbols go together? Lift is how many times more often than by chance.
// $works (count, default 3): the fewest works that a pair must share
// $limit (count, default 50): the most rows

MATCH (a:Artwork)
WITH count(a) AS everything
MATCH (one:Concept)<-[:SHOWS_SYMBOL]-(:Artwork)-[:SHOWS_SYMBOL]->(two:Concept)
WHERE one.id < two.id
WITH everything, one, two, count(*) AS works
WHERE works >= $works
// Rarity is the log of (all works + 1) over the works with the symbol.
WITH one, two, works, works * 2.718281828 ^ (one.rarity + two.rarity) * everything / (everything + 1.0) ^ 2 AS lift
RETURN one.id AS symbol, two.id AS other, works, round(lift, 1) AS lift
ORDER BY lift DESC, works DESC, symbol, other LIMIT $limit

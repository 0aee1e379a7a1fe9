// What does a symbol mean, and in how many works does it appear in the context of each meaning?
// $symbol (symbol, default lily): the symbol
// $limit (count, default 50): the most rows

MATCH (symbol:Concept {id: $symbol})-[:MEANS]->(m:Meaning)
OPTIONAL MATCH (m)-[:IN_CONTEXT_OF]->(:Concept)<-[:DEPICTS|SHOWS_SCENE]-(a:Artwork)-[:SHOWS_SYMBOL]->(symbol)
RETURN m.text AS meaning, m.context AS context, count(a.id) AS works
ORDER BY works DESC, meaning, context LIMIT $limit

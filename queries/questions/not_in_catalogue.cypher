// Which figures and scenes does the picture show that the work's catalogue record does not name?
// $kind (subject kind, default figure): what to list
// $limit (count, default 50): the most rows

MATCH (a:Artwork)-[claim:DEPICTS|SHOWS_SCENE]->(c:Concept)
WHERE c.kind = $kind AND claim.source <> 'review'
  AND NOT EXISTS { MATCH (a)-[:STATED]->(c) }
  AND NOT EXISTS { MATCH (c)<-[:BROADER]-(:Concept) }
RETURN a.id AS artwork, a.file AS file, a.title AS title, c.id AS concept, claim.confidence AS confidence
ORDER BY confidence DESC, artwork, concept LIMIT $limit

// Which works are most worth a review? Doubt is 1 for an even chance, and falls to 0 with certainty either way.
// $least (confidence, default 0.2): the least confidence of a claim worth a look
// $limit (count, default 50): the most rows

MATCH (a:Artwork)-[claim:CLAIMS]->(c:Concept)
WHERE c.kind IN ['figure', 'scene'] AND claim.source <> 'review'
  AND claim.confidence >= $least AND claim.confidence <= 1 - $least
  AND NOT EXISTS { MATCH (c)<-[:BROADER]-(:Concept) }
WITH a, sum(4 * claim.confidence * (1 - claim.confidence)) AS total, collect(c.id) AS concepts
RETURN a.id AS artwork, a.file AS file, a.title AS title, round(total, 4) AS doubt, concepts
ORDER BY doubt DESC, artwork LIMIT $limit

// Where does the catalogue name one figure or scene while the picture suggests another that it does not name?
// $kind (subject kind, default scene): what to compare
// $doubt (confidence, default 0.1): the picture gives what the catalogue names at most this
// $sure (confidence, default 0.5): and gives the other at least this
// $limit (count, default 50): the most rows

MATCH (a:Artwork)-[said:STATED]->(named:Concept)
WHERE named.kind = $kind AND said.confidence = 1
WITH DISTINCT a, named
OPTIONAL MATCH (a)-[claim:CLAIMS]->(named)
WITH a, named, coalesce(claim.pixels_confidence, 0.0) AS named_in_picture
WHERE named_in_picture <= $doubt
MATCH (a)-[rival:CLAIMS]->(seen:Concept)
WHERE seen.kind = $kind AND rival.pixels_confidence >= $sure
  AND NOT EXISTS { MATCH (a)-[:STATED]->(seen) }
  AND NOT EXISTS { MATCH (seen)<-[:BROADER]-(:Concept) }
RETURN a.id AS artwork, a.file AS file, a.title AS title, named.id AS catalogue, named_in_picture,
       seen.id AS picture, rival.pixels_confidence AS seen_in_picture
ORDER BY seen_in_picture DESC, artwork, catalogue, picture LIMIT $limit

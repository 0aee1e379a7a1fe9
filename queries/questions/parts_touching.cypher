// Which parts touch a part, and in how many drawings?
// $part (part): such as duck.wing
// $limit (count, default 50): the most rows

MATCH (:Concept {id: $part})<-[:SHOWS_PART]-(a:Artwork)-[:HAS_PICTURE]->(:Picture)-[t:TOUCHES]->(other:Concept)
WHERE t.part = $part
WITH DISTINCT a, other
RETURN other.id AS part, count(*) AS works
ORDER BY works DESC, part LIMIT $limit

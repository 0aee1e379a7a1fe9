// Which works show something from each of these groups of concepts?
// $wanted lists each concept with the number of its group, $concepts lists their ids again, and $groups counts them.
// A claim must reach the confidence $least, and be asserted unless $candidates is true.

UNWIND $wanted AS wish
WITH wish.concept AS concept, wish.part AS part
MATCH (c:Concept)<-[claim:CLAIMS]-(a:Artwork)
WHERE c.id IN $concepts AND c.id = concept AND claim.confidence >= $least AND (claim.asserted OR $candidates)
WITH a, part, max(claim.confidence) AS best, max(CASE WHEN claim.asserted THEN 1 ELSE 0 END) AS sure,
     collect(concept) AS concepts
// A work matches as surely as its weakest group does.
WITH a, count(*) AS parts, min(best) AS score, min(sure) AS all_sure, collect(concepts) AS matched
WHERE parts = $groups
RETURN a.id AS artwork, a.file AS file, a.title AS title, a.artist AS artist, a.date AS date, score,
       all_sure = 1 AS asserted, matched
ORDER BY score DESC, artwork LIMIT $limit

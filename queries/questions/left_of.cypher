// In which works is one thing to the left of another, as the viewer sees it?
// $left (concept, default virgin_mary): a figure, symbol or pose
// $right (concept, default angel): another
// $limit (count, default 50): the most rows

MATCH (:Concept {id: $left})<-[one:CLAIMS]-(a:Artwork)-[two:CLAIMS]->(:Concept {id: $right})
WHERE one.asserted AND two.asserted
WITH a, (two.x0 + two.x1 - one.x0 - one.x1) / 2 AS apart
WHERE apart > 0.05
RETURN a.id AS artwork, a.file AS file, a.title AS title, round(apart, 3) AS apart
ORDER BY apart DESC, artwork LIMIT $limit

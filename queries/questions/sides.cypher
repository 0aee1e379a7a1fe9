// Who stands to the left or right of something, as the viewer sees it?
// $concept (concept, default cross): a figure, symbol or pose
// $limit (count, default 50): the most rows

MATCH (:Concept {id: $concept})<-[thing:CLAIMS]-(:Artwork)-[who:CLAIMS]->(f:Concept)
WHERE thing.asserted AND who.asserted AND f.kind = 'figure' AND f.id <> $concept
  AND thing.x0 IS NOT NULL AND who.x0 IS NOT NULL
// Centres less than a twentieth of the picture's width apart are level.
WITH f, (who.x0 + who.x1 - thing.x0 - thing.x1) / 2 AS apart
RETURN f.id AS figure, count(CASE WHEN apart < -0.05 THEN 1 END) AS on_left,
       count(CASE WHEN apart > 0.05 THEN 1 END) AS on_right, count(*) AS works
ORDER BY works DESC, figure LIMIT $limit

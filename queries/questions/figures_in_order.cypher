// Which figures were cut out of a work, in reading order, and of which classes are they?
// $artwork (artwork): an id, a file name or a path

MATCH (a:Artwork {id: $artwork})-[view:HAS_PICTURE]->(p:Picture)-[cut:OUTLINES]->(:Concept {id: 'person'})
WITH a, p, view.position AS picture, view.file AS file, cut.position AS figure, cut.grade AS grade, cut.person AS person
MATCH (p)-[o:OBSERVED]->(c:Concept)
// The figure's own observation keeps its row when it has no class.
WITH * WHERE o.person = person
// A class that a person has rejected is no longer the work's.
OPTIONAL MATCH (a)-[held:HAS_FACET]->(c)
WITH picture, file, figure, grade, collect(CASE WHEN held.confidence > 0 AND o.asserted THEN c.id END) AS classes
RETURN file, figure, grade, coalesce(classes, []) AS classes
ORDER BY picture, figure

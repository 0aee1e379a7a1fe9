// What is asserted of each work? Of its scenes, only the narrowest. `make run` prints this.

MATCH (work:Artwork)
OPTIONAL MATCH (work)-[:DEPICTS]->(figure:Concept)
WITH work, collect(figure.label) AS figures
OPTIONAL MATCH (work)-[:SHOWS_SCENE]->(scene:Concept)
WHERE NOT EXISTS { MATCH (work)-[:SHOWS_SCENE]->(:Concept)-[:BROADER]->(scene) }
WITH work, figures, collect(scene.label) AS scenes
OPTIONAL MATCH (work)-[:SHOWS_SYMBOL]->(symbol:Concept)
RETURN work.id AS artwork, work.file AS file, scenes, figures, collect(symbol.label) AS symbols
ORDER BY file, artwork LIMIT 100

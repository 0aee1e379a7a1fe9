// Which works of a large library are worth scoring in full as links?
// $cues lists concepts with their pull, $concepts lists their ids again, and $limit is the number of rows.

UNWIND $cues AS cue
WITH cue.concept AS concept, cue.pull AS pull
MATCH (c:Concept)<-[shown:SHOWS_SYMBOL|SHOWS_SCENE|DEPICTS|SHOWS_POSE]-(b:Artwork)
WHERE c.id IN $concepts AND c.id = concept  // without the list, Ladybug reads the edges of every concept
// The engine's own number for a work, because reading its id for each edge would cost more than all the rest.
WITH id(b) AS number, sum(pull * shown.confidence) AS score
MATCH (listed:Artwork)
WHERE id(listed) = number
RETURN listed.id AS artwork
ORDER BY score DESC LIMIT $limit

// Which works of a large library score best as links? This adds up what related.cypher does, and gathers no reasons.
// $cues lists concepts with their pull and whether they are seen, and $concepts lists the ids of those to count.
// A candidate counts down to the confidence $least, and $limit is the number of rows.

// With no other condition in this MATCH, Ladybug reads the edges of these concepts alone.
MATCH (c:Concept)<-[theirs:CLAIMS]-(b:Artwork)
WHERE c.id IN $concepts
WITH c, theirs, b
WHERE theirs.asserted OR c.kind <> 'symbol'
WITH * WHERE theirs.confidence >= $least
UNWIND $cues AS cue
WITH * WHERE cue.concept = c.id
// The engine's own number for a work, because reading its id for each edge would cost more than all the rest.
WITH id(b) AS number, sum(cue.pull * theirs.confidence) AS total, max(cue.seen) AS seen
WHERE seen = 1
WITH number, total ORDER BY total DESC LIMIT $limit
MATCH (listed:Artwork)
WHERE id(listed) = number
RETURN listed.id AS artwork, round(total, 6) AS score
ORDER BY score DESC, artwork

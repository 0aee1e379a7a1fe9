// What speaks for and against each scene (or each figure) of an artwork?
// $artwork is its id, and $kind is 'scene' or 'figure'.
// A target's log-odds are its prior plus the values of its terms. Adding up pixels_value leaves the catalogue out.
// Each part reads the picture in its first MATCH alone: for a later one, Ladybug scans every picture in the library.
// A WITH before a condition keeps Ladybug from starting at the wrong end of a pattern, which is far slower.

// What the extractors saw, each thing counted once at its strongest.
MATCH (a:Artwork {id: $artwork})-[:HAS_PICTURE]->(p:Picture)-[o:OBSERVED]->(c:Concept)
WITH a, c, o.channel AS channel, max(o.strength) AS strength
MATCH (c)-[s:SUPPORTS]->(t:Concept)
WHERE t.kind = $kind
WITH * WHERE s.channel = channel AND s.weight <> 0
RETURN a.id AS artwork, t.id AS target, t.prior AS prior, s.reason AS reason, c.id AS cue,
       // Spelt differently, or Ladybug takes the two columns for one in every part of the union.
       strength * s.weight AS value, s.weight * strength AS pixels_value

UNION ALL
// Figures only: an attribute on the very person who looks like the figure.
// As two patterns that meet at the picture, this takes Ladybug a hundred times as long.
MATCH (a:Artwork {id: $artwork})-[:HAS_PICTURE]->(p:Picture)-[o:OBSERVED]->(seen:Concept)
WITH a, p, o, seen
WHERE o.person IS NOT NULL AND (o.channel = 'seen' OR (o.channel = 'person' AND seen.kind = $kind))
WITH a, p.id AS picture, o.person AS person,
     collect({concept: seen.id, channel: o.channel, strength: o.strength}) AS together
UNWIND together AS who
WITH a, who, together WHERE who.channel = 'person'
UNWIND together AS thing
WITH a, who, thing WHERE thing.channel = 'seen'
WITH a, who.concept AS figure, thing.concept AS cue, max(who.strength * thing.strength) AS strength
MATCH (c:Concept {id: cue})-[s:SUPPORTS]->(t:Concept {id: figure})
WHERE s.near <> 0
RETURN a.id AS artwork, t.id AS target, t.prior AS prior, 'near' AS reason, c.id AS cue,
       strength * s.near AS value, strength * s.near AS pixels_value

UNION ALL
// What a target that the classifier proposes would usually show, and this work does not.
// A fast ingest looks for no symbols, so nothing can be missed in its pictures.
MATCH (a:Artwork {id: $artwork})-[:HAS_PICTURE]->(p:Picture)-[o:OBSERVED]->(seen:Concept)
WITH a, collect(seen.id) AS observed,
     collect(DISTINCT CASE WHEN o.channel = 'whole' AND seen.kind = $kind AND p.effort <> 'fast' THEN seen.id END) AS proposed
UNWIND proposed AS target
MATCH (c:Concept)-[s:SUPPORTS]->(t:Concept {id: target})
WHERE s.absence <> 0 AND NOT c.id IN observed
RETURN a.id AS artwork, t.id AS target, t.prior AS prior, 'missing' AS reason, c.id AS cue,
       s.absence AS value, s.absence AS pixels_value

UNION ALL
// What the catalogue names.
MATCH (a:Artwork {id: $artwork})-[said:STATED]->(c:Concept)
WITH a, c, max(said.strength) AS strength
MATCH (c)-[s:SUPPORTS]->(t:Concept)
WHERE t.kind = $kind AND s.channel = 'catalogue'
RETURN a.id AS artwork, t.id AS target, t.prior AS prior, s.reason AS reason, c.id AS cue,
       strength * s.weight AS value, 0.0 AS pixels_value

UNION ALL
// Figures only: the people whom the scene implies. No such edge leads to a scene, so scoring has no cycle.
MATCH (a:Artwork {id: $artwork})-[claim:CLAIMS]->(c:Concept)
WITH a, c, claim
MATCH (c)-[s:SUPPORTS]->(t:Concept)
WHERE t.kind = $kind AND s.channel = 'concluded'
RETURN a.id AS artwork, t.id AS target, t.prior AS prior, s.reason AS reason, c.id AS cue,
       claim.confidence * s.weight AS value, claim.pixels_confidence * s.weight AS pixels_value

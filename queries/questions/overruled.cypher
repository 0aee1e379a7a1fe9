// Where did a person's decision go against the picture's evidence?
// $limit (count, default 50): the most rows

MATCH (a:Artwork)-[decided:DECIDED]->(c:Concept)<-[claim:CLAIMS]-(a)
WHERE decided.accepted <> (claim.pixels_confidence >= 0.5)
RETURN a.id AS artwork, a.file AS file, c.id AS concept, decided.accepted AS accepted,
       claim.pixels_confidence AS pixels_confidence, decided.who AS who, decided.note AS note
ORDER BY decided.made DESC, artwork, concept LIMIT $limit

// Which works are most closely linked to this one by the symbols that they share?
// $artwork is its id and $limit the number of rows. $groupings lists the scenes that only gather others.
// $lesser lists the pack's worn, bodily and scenery families, and $bodily the second alone.
// linking.json holds the weights: $kindred, $backdrop, $scene, $figure and $least.

// How surely this work shows each concept. A symbol also stands, at a discount, for those that texts join to it.
MATCH (:Artwork {id: $artwork})-[mine:CLAIMS]->(own:Concept)
WITH own, mine  // or Ladybug would start from the concepts, and read the claims of every work
WHERE (own.kind = 'symbol' AND mine.asserted) OR (own.kind IN ['scene', 'figure'] AND NOT own.id IN $groupings)
OPTIONAL MATCH (own)-[text:ASSOCIATED_WITH]-(kin:Concept)
WHERE own.kind = 'symbol' AND kin.kind = 'symbol'
  AND NOT coalesce(own.family, '') IN $bodily AND NOT coalesce(kin.family, '') IN $bodily  // texts put old men anywhere
UNWIND [own.id, kin.id] AS cue
WITH cue, max(mine.confidence * CASE WHEN cue = own.id THEN 1.0 ELSE text.weight * $kindred END) AS sure,
     max(CASE WHEN cue = own.id AND own.kind = 'symbol' AND mine.source <> 'catalogue' THEN 1 ELSE 0 END) AS seen,
     min(CASE WHEN cue = own.id THEN '' ELSE own.id END) AS through
MATCH (c:Concept)
WHERE c.id = cue AND sure >= $least
WITH c, sure, seen, through, sure * c.rarity * CASE
    WHEN c.kind = 'scene' THEN $scene
    WHEN c.kind = 'figure' THEN $figure
    WHEN c.family IN $lesser THEN $backdrop
    ELSE 1.0 END AS pull

// Each other work scores for what it shows of these. It needs one symbol that is seen in the pictures of both.
MATCH (c)<-[theirs:CLAIMS]-(b:Artwork)
WHERE CASE WHEN c.kind = 'symbol' THEN theirs.asserted ELSE theirs.confidence >= $least END
WITH b, c, sure, seen, through, pull * theirs.confidence AS worth, sure * theirs.confidence AS chance,
     CASE WHEN theirs.source <> 'catalogue' THEN seen ELSE 0 END AS in_both
WITH b, sum(worth) AS total, max(in_both) AS seen_in_both,
     collect({concept: c.id, worth: worth, chance: chance, seen: in_both, through: through}) AS shared
WHERE seen_in_both = 1 AND b.id <> $artwork
RETURN b.id AS artwork, b.file AS file, b.title AS title, round(total, 6) AS score, shared
ORDER BY score DESC, artwork LIMIT $limit

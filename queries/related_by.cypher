// Which works share most figures, scenes or poses with this one? Rare ones count for more.
// $artwork is its id, $kind is 'figure', 'scene' or 'pose', and $limit is the number of rows.
// A candidate counts in proportion, down to the confidence $least. $groupings lists the scenes that only gather others.

MATCH (:Artwork {id: $artwork})-[mine:CLAIMS]->(c:Concept)
WITH c, mine  // or Ladybug would start from the concepts, and read the claims of every work
WHERE c.kind = $kind AND mine.confidence >= $least AND NOT c.id IN $groupings
WITH c, mine.confidence AS sure, mine.confidence * (1 + c.rarity) AS pull

MATCH (c)<-[theirs:CLAIMS]-(b:Artwork)
WHERE theirs.confidence >= $least
WITH b, c, pull * theirs.confidence AS worth, sure * theirs.confidence AS chance
WITH b, sum(worth) AS total, collect({concept: c.id, worth: worth, chance: chance}) AS shared
WHERE b.id <> $artwork
RETURN b.id AS artwork, b.file AS file, b.title AS title, round(total, 6) AS score, shared
ORDER BY score DESC, artwork LIMIT $limit

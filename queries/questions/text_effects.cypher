// Where did text edges change a figure's confidence most?
// $limit (count, default 50): the most rows

MATCH (a:Artwork)-[:HAS_PICTURE]->(:Picture)-[o:OBSERVED]->(cue:Concept)
WHERE o.channel = 'seen'
WITH a, cue, max(o.strength) AS strength
MATCH (cue)-[s:SUPPORTS]->(f:Concept)<-[claim:CLAIMS]-(a)
WHERE s.reason = 'text' AND f.kind = 'figure' AND claim.source <> 'review' AND claim.confidence >= 0.05
WITH a, f, claim.confidence AS confidence, sum(strength * s.weight) AS added, collect(cue.id) AS symbols
// What they added is in log-odds.
WITH a, f, confidence, symbols, confidence / (confidence + (1 - confidence) * 2.718281828 ^ added) AS bare
RETURN a.id AS artwork, a.file AS file, f.id AS figure, confidence, round(bare, 4) AS without_texts, symbols
ORDER BY round(abs(confidence - bare), 6) DESC, artwork, figure LIMIT $limit

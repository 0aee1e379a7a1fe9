// How often does a concept appear in each century? The share is of the century's works.
// $concept (concept, default annunciation): a figure, scene, symbol, pose, facet's class or part

MATCH (a:Artwork)
WHERE a.century IS NOT NULL
OPTIONAL MATCH (a)-[:SHOWS_SYMBOL|SHOWS_SCENE|DEPICTS|SHOWS_POSE|HAS_FACET|SHOWS_PART]->(c:Concept {id: $concept})
WITH a.century AS century, count(c.id) AS works, count(*) AS everything
RETURN century, works, round(1.0 * works / everything, 3) AS share
ORDER BY century

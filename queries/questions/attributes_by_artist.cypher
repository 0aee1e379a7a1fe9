// How do a figure's attributes vary by artist? The share is of the figure's works by that artist.
// $figure (figure, default jerome): whose attributes
// $limit (count, default 200): the most rows

MATCH (:Concept {id: $figure})<-[:DEPICTS]-(a:Artwork)
WHERE a.artist IS NOT NULL
WITH a.artist AS artist, count(*) AS depicted
MATCH (figure:Concept {id: $figure})<-[:DEPICTS]-(a:Artwork)-[:SHOWS_SYMBOL]->(symbol:Concept)
WHERE a.artist = artist
WITH artist, depicted, figure, symbol, count(*) AS works
// Its own attributes, and the dress of its types.
MATCH (figure)-[:HAS_TYPE*0..1]->(:Concept)-[has:HAS_ATTRIBUTE]->(symbol)
WITH artist, depicted, symbol, works, max(has.weight) AS weight
WHERE weight > 0
RETURN artist, symbol.id AS attribute, works, depicted, round(1.0 * works / depicted, 3) AS share
ORDER BY depicted DESC, artist, works DESC, attribute LIMIT $limit

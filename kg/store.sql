-- Format 1 of library.sqlite. docs/library.md explains it. `change` is the library's counter when the row last changed.

CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- A random token for each change, by which an index knows that it was made from this very library.
CREATE TABLE history (change INTEGER PRIMARY KEY, token TEXT NOT NULL);

CREATE TABLE artwork (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL, artist TEXT NOT NULL, date TEXT NOT NULL, earliest INTEGER, latest INTEGER,
    collection TEXT NOT NULL,
    subjects TEXT NOT NULL,        -- a JSON list
    fields TEXT NOT NULL,          -- a JSON object
    minted INTEGER NOT NULL,       -- Emile made the id up, so a catalogue's may replace it
    pixels_only INTEGER NOT NULL,  -- its words are not evidence
    knowledge TEXT NOT NULL,       -- the version that made its statements and claims; empty when they are due
    change INTEGER NOT NULL
);
CREATE INDEX artwork_change ON artwork (change);
CREATE INDEX artwork_knowledge ON artwork (knowledge);
CREATE INDEX artwork_number ON artwork (substr(id, length(collection) + 2)) WHERE collection <> '';

-- Ids that an artwork went by earlier.
CREATE TABLE alias (id TEXT PRIMARY KEY, artwork TEXT NOT NULL REFERENCES artwork ON DELETE CASCADE) WITHOUT ROWID;
CREATE INDEX alias_artwork ON alias (artwork);

CREATE TABLE picture (
    id TEXT PRIMARY KEY,           -- SHA-256 of the file
    width INTEGER NOT NULL, height INTEGER NOT NULL,
    encoder TEXT NOT NULL, effort TEXT NOT NULL, extractors TEXT NOT NULL, caption TEXT NOT NULL,
    knowledge TEXT NOT NULL,       -- the version that made its classifier observations
    change INTEGER NOT NULL
);
CREATE INDEX picture_change ON picture (change);

-- Little-endian float16: one vector, and one for each person.
CREATE TABLE embedding (
    picture TEXT NOT NULL REFERENCES picture ON DELETE CASCADE,
    encoder TEXT NOT NULL, effort TEXT NOT NULL,
    whole BLOB NOT NULL, people BLOB NOT NULL,
    PRIMARY KEY (picture, encoder, effort)
);

-- A square of bytes, row by row.
CREATE TABLE heat (
    picture TEXT NOT NULL REFERENCES picture ON DELETE CASCADE,
    concept TEXT NOT NULL, map BLOB NOT NULL,
    PRIMARY KEY (picture, concept)
) WITHOUT ROWID;

CREATE TABLE observation (
    picture TEXT NOT NULL REFERENCES picture ON DELETE CASCADE,
    number INTEGER NOT NULL,
    concept TEXT NOT NULL, channel TEXT NOT NULL, extractor TEXT NOT NULL, model TEXT NOT NULL,
    confidence REAL NOT NULL, strength REAL NOT NULL, asserted INTEGER NOT NULL, person INTEGER,
    x0 REAL, y0 REAL, x1 REAL, y1 REAL, detail TEXT NOT NULL,
    PRIMARY KEY (picture, number)
) WITHOUT ROWID;

-- Each place where a picture was found. Size and time let an ingest pass over a file that has not changed.
CREATE TABLE file (
    location TEXT PRIMARY KEY,     -- a path, zip member or URL
    name TEXT NOT NULL,            -- in composed Unicode
    path TEXT NOT NULL,            -- the bytes on this machine; relative when inside the library
    size INTEGER NOT NULL, modified_ns INTEGER NOT NULL,
    picture TEXT NOT NULL REFERENCES picture ON DELETE CASCADE
);
CREATE INDEX file_picture ON file (picture);
CREATE INDEX file_name ON file (name);

CREATE TABLE artwork_picture (
    artwork TEXT NOT NULL REFERENCES artwork ON DELETE CASCADE,
    picture TEXT NOT NULL REFERENCES picture,
    position INTEGER NOT NULL,     -- the lowest is the chief picture
    location TEXT NOT NULL, name TEXT NOT NULL,
    canvas TEXT NOT NULL, canvas_width INTEGER, canvas_height INTEGER,
    PRIMARY KEY (artwork, picture)
) WITHOUT ROWID;
CREATE INDEX artwork_picture_picture ON artwork_picture (picture);
CREATE INDEX artwork_picture_location ON artwork_picture (location);
CREATE INDEX artwork_picture_name ON artwork_picture (name);

-- Which catalogue gave an artwork a picture, so that a corrected row can take it away again.
CREATE TABLE listing (
    artwork TEXT NOT NULL REFERENCES artwork ON DELETE CASCADE,
    catalogue TEXT NOT NULL,
    picture TEXT NOT NULL REFERENCES picture ON DELETE CASCADE,
    PRIMARY KEY (artwork, catalogue, picture)
) WITHOUT ROWID;
CREATE INDEX listing_picture ON listing (picture);

-- What the catalogue's words name.
CREATE TABLE statement (
    artwork TEXT NOT NULL REFERENCES artwork ON DELETE CASCADE,
    number INTEGER NOT NULL,
    concept TEXT NOT NULL, extractor TEXT NOT NULL, model TEXT NOT NULL,
    confidence REAL NOT NULL, strength REAL NOT NULL, detail TEXT NOT NULL,
    PRIMARY KEY (artwork, number)
) WITHOUT ROWID;

CREATE TABLE claim (
    artwork TEXT NOT NULL REFERENCES artwork ON DELETE CASCADE,
    concept TEXT NOT NULL, kind TEXT NOT NULL,
    confidence REAL NOT NULL, pixels_confidence REAL NOT NULL, asserted INTEGER NOT NULL, source TEXT NOT NULL,
    x0 REAL, y0 REAL, x1 REAL, y1 REAL,  -- in the chief picture
    PRIMARY KEY (artwork, concept)
) WITHOUT ROWID;
CREATE INDEX claim_asserted ON claim (concept, confidence, asserted) WHERE asserted;

-- Never rewritten: the latest one that is not undone holds.
CREATE TABLE decision (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    artwork TEXT NOT NULL REFERENCES artwork ON DELETE CASCADE,
    concept TEXT NOT NULL, accepted INTEGER NOT NULL, who TEXT NOT NULL, made TEXT NOT NULL, note TEXT NOT NULL,
    undone TEXT
);
CREATE INDEX decision_artwork ON decision (artwork, concept);
CREATE VIEW standing_decision AS
    SELECT * FROM decision AS d WHERE number = (
        SELECT max(number) FROM decision WHERE artwork = d.artwork AND concept = d.concept AND undone IS NULL
    );

-- So that the indexes can catch up with removals.
CREATE TABLE removed (
    kind TEXT NOT NULL,            -- artwork or picture
    id TEXT NOT NULL, change INTEGER NOT NULL,
    PRIMARY KEY (kind, id)
) WITHOUT ROWID;

-- What ingest passed over. `given` is the file, folder or address that it was reached through.
CREATE TABLE skipped (
    source TEXT NOT NULL, cause TEXT NOT NULL, given TEXT NOT NULL,
    PRIMARY KEY (source, cause)
) WITHOUT ROWID;

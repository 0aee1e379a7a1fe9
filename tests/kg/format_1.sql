-- A library of format 1, with made-up content. Every later Emile must open it, so it is never edited.
PRAGMA journal_mode = WAL;
PRAGMA application_id = 1164798316;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE alias (id TEXT PRIMARY KEY, artwork TEXT NOT NULL REFERENCES artwork ON DELETE CASCADE) WITHOUT ROWID;
INSERT INTO "alias" VALUES('work-abababababab','Museum/0042');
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
INSERT INTO "artwork" VALUES('Museum/0042','Saint Peter','Maître de Moulins','c. 1480',1480,1480,'Museum','["lily"]','{"Medium": "oil"}',0,0,'made-up',1);
INSERT INTO "artwork" VALUES('work-000000000001','The Annunciation','','',NULL,NULL,'','[]','{}',1,1,'made-up',1);
CREATE TABLE artwork_picture (
    artwork TEXT NOT NULL REFERENCES artwork ON DELETE CASCADE,
    picture TEXT NOT NULL REFERENCES picture,
    position INTEGER NOT NULL,     -- the lowest is the chief picture
    location TEXT NOT NULL, name TEXT NOT NULL,
    canvas TEXT NOT NULL, canvas_width INTEGER, canvas_height INTEGER,
    PRIMARY KEY (artwork, picture)
) WITHOUT ROWID;
INSERT INTO "artwork_picture" VALUES('Museum/0042','abababababababababababababababababababababababababababababababab',0,'/scans/panel.jpg','panel.jpg','https://example.org/canvas/1',3000,4000);
CREATE TABLE claim (
    artwork TEXT NOT NULL REFERENCES artwork ON DELETE CASCADE,
    concept TEXT NOT NULL, kind TEXT NOT NULL,
    confidence REAL NOT NULL, pixels_confidence REAL NOT NULL, asserted INTEGER NOT NULL, source TEXT NOT NULL,
    x0 REAL, y0 REAL, x1 REAL, y1 REAL,  -- in the chief picture
    PRIMARY KEY (artwork, concept)
) WITHOUT ROWID;
INSERT INTO "claim" VALUES('Museum/0042','peter','figure',0.9,0.6,1,'catalogue',NULL,NULL,NULL,NULL);
CREATE TABLE decision (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    artwork TEXT NOT NULL REFERENCES artwork ON DELETE CASCADE,
    concept TEXT NOT NULL, accepted INTEGER NOT NULL, who TEXT NOT NULL, made TEXT NOT NULL, note TEXT NOT NULL,
    undone TEXT
);
INSERT INTO "decision" VALUES(1,'Museum/0042','paul',0,'curator','2024-05-03T10:00:00+00:00','no sword',NULL);
INSERT INTO "decision" VALUES(2,'Museum/0042','jerome',1,'curator','2024-05-03T10:01:00+00:00','','2024-05-03T10:02:00+00:00');
CREATE TABLE embedding (
    picture TEXT NOT NULL REFERENCES picture ON DELETE CASCADE,
    encoder TEXT NOT NULL, effort TEXT NOT NULL,
    whole BLOB NOT NULL, people BLOB NOT NULL,
    PRIMARY KEY (picture, encoder, effort)
);
INSERT INTO "embedding" VALUES('abababababababababababababababababababababababababababababababab','google/siglip2-base-patch16-224','standard',CAST(X'003C' || zeroblob(1534) AS BLOB),CAST(X'003C' || zeroblob(1534) AS BLOB));
CREATE TABLE file (
    location TEXT PRIMARY KEY,     -- a path, zip member or URL
    name TEXT NOT NULL,            -- in composed Unicode
    path TEXT NOT NULL,            -- the bytes on this machine; relative when inside the library
    size INTEGER NOT NULL, modified_ns INTEGER NOT NULL,
    picture TEXT NOT NULL REFERENCES picture ON DELETE CASCADE
);
INSERT INTO "file" VALUES('/scans/panel.jpg','panel.jpg','/scans/panel.jpg',1000,1,'abababababababababababababababababababababababababababababababab');
CREATE TABLE heat (
    picture TEXT NOT NULL REFERENCES picture ON DELETE CASCADE,
    concept TEXT NOT NULL, map BLOB NOT NULL,
    PRIMARY KEY (picture, concept)
) WITHOUT ROWID;
INSERT INTO "heat" VALUES('abababababababababababababababababababababababababababababababab','peter',X'00FF3366');
CREATE TABLE history (change INTEGER PRIMARY KEY, token TEXT NOT NULL);
INSERT INTO "history" VALUES(0,'2182585a-423d-4463-a84a-6ab45242a2bc');
INSERT INTO "history" VALUES(1,'f23170cb920e47c99168918ca945549d');
CREATE TABLE listing (
    artwork TEXT NOT NULL REFERENCES artwork ON DELETE CASCADE,
    catalogue TEXT NOT NULL,
    picture TEXT NOT NULL REFERENCES picture ON DELETE CASCADE,
    PRIMARY KEY (artwork, catalogue, picture)
) WITHOUT ROWID;
INSERT INTO "listing" VALUES('Museum/0042','/scans/catalogue.csv','abababababababababababababababababababababababababababababababab');
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO "meta" VALUES('base_iri','https://example.org/art/');
INSERT INTO "meta" VALUES('change',1);
INSERT INTO "meta" VALUES('encoder','google/siglip2-base-patch16-224');
INSERT INTO "meta" VALUES('id','2182585a-423d-4463-a84a-6ab45242a2bc');
CREATE TABLE observation (
    picture TEXT NOT NULL REFERENCES picture ON DELETE CASCADE,
    number INTEGER NOT NULL,
    concept TEXT NOT NULL, channel TEXT NOT NULL, extractor TEXT NOT NULL, model TEXT NOT NULL,
    confidence REAL NOT NULL, strength REAL NOT NULL, asserted INTEGER NOT NULL, person INTEGER,
    x0 REAL, y0 REAL, x1 REAL, y1 REAL, detail TEXT NOT NULL,
    PRIMARY KEY (picture, number)
) WITHOUT ROWID;
INSERT INTO "observation" VALUES('abababababababababababababababababababababababababababababababab',0,'person','seen','yolo','made-up',0.9,0.9,1,0,0.1,0.1,0.9,0.9,'');
INSERT INTO "observation" VALUES('abababababababababababababababababababababababababababababababab',1,'keys','seen','regions','made-up',0.8,0.8,1,0,0.2,0.4,0.4,0.6,'');
INSERT INTO "observation" VALUES('abababababababababababababababababababababababababababababababab',2,'peter','whole','classifier','made-up',0.7,6.657726,0,NULL,NULL,NULL,NULL,NULL,'');
CREATE TABLE picture (
    id TEXT PRIMARY KEY,           -- SHA-256 of the file
    width INTEGER NOT NULL, height INTEGER NOT NULL,
    encoder TEXT NOT NULL, effort TEXT NOT NULL, extractors TEXT NOT NULL, caption TEXT NOT NULL,
    knowledge TEXT NOT NULL,       -- the version that made its classifier observations
    change INTEGER NOT NULL
);
INSERT INTO "picture" VALUES('abababababababababababababababababababababababababababababababab',600,800,'google/siglip2-base-patch16-224','standard','made-up','A caption','made-up',1);
CREATE TABLE removed (
    kind TEXT NOT NULL,            -- artwork or picture
    id TEXT NOT NULL, change INTEGER NOT NULL,
    PRIMARY KEY (kind, id)
) WITHOUT ROWID;
INSERT INTO "removed" VALUES('artwork','gone',1);
CREATE TABLE skipped (
    source TEXT NOT NULL, cause TEXT NOT NULL, given TEXT NOT NULL,
    PRIMARY KEY (source, cause)
) WITHOUT ROWID;
INSERT INTO "skipped" VALUES('/scans/empty.jpg','the file is empty','/scans');
CREATE TABLE statement (
    artwork TEXT NOT NULL REFERENCES artwork ON DELETE CASCADE,
    number INTEGER NOT NULL,
    concept TEXT NOT NULL, extractor TEXT NOT NULL, model TEXT NOT NULL,
    confidence REAL NOT NULL, strength REAL NOT NULL, detail TEXT NOT NULL,
    PRIMARY KEY (artwork, number)
) WITHOUT ROWID;
INSERT INTO "statement" VALUES('Museum/0042',0,'peter','title','made-up',1.0,1.0,'Saint Peter');
CREATE INDEX artwork_change ON artwork (change);
CREATE INDEX artwork_knowledge ON artwork (knowledge);
CREATE INDEX artwork_number ON artwork (substr(id, length(collection) + 2)) WHERE collection <> '';
CREATE INDEX alias_artwork ON alias (artwork);
CREATE INDEX picture_change ON picture (change);
CREATE INDEX file_picture ON file (picture);
CREATE INDEX file_name ON file (name);
CREATE INDEX artwork_picture_picture ON artwork_picture (picture);
CREATE INDEX artwork_picture_location ON artwork_picture (location);
CREATE INDEX artwork_picture_name ON artwork_picture (name);
CREATE INDEX listing_picture ON listing (picture);
CREATE INDEX claim_asserted ON claim (concept, confidence, asserted) WHERE asserted;
CREATE INDEX decision_artwork ON decision (artwork, concept);
CREATE VIEW standing_decision AS
    SELECT * FROM decision AS d WHERE number = (
        SELECT max(number) FROM decision WHERE artwork = d.artwork AND concept = d.concept AND undone IS NULL
    );
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('decision',2);
COMMIT;

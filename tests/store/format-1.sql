-- A store as edged 0.1.0 wrote it. Never change this file: a new format gets a new one.
PRAGMA auto_vacuum = FULL;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE boots (id INTEGER PRIMARY KEY, boot_id TEXT NOT NULL UNIQUE, epoch REAL NOT NULL);
INSERT INTO "boots" VALUES(1,'boot-0',1800000000.0);
INSERT INTO "boots" VALUES(2,'boot-1',1800001000.0);
INSERT INTO "boots" VALUES(3,'boot-2',1800002000.0);
CREATE TABLE doors (
    session INTEGER NOT NULL REFERENCES sessions,
    a TEXT NOT NULL,
    b TEXT NOT NULL,
    first_a TEXT NOT NULL,  -- before any relabelling
    first_b TEXT NOT NULL
);
INSERT INTO "doors" VALUES(2,'kitchen','hall','kitchen','hal');
CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    checksum TEXT NOT NULL UNIQUE,
    installed REAL NOT NULL,  -- wall time
    turn INTEGER NOT NULL,  -- the highest is the active model
    rooms INTEGER NOT NULL,
    surveys TEXT NOT NULL,  -- a digest of the surveys as they were when it was installed
    data BLOB NOT NULL
);
INSERT INTO "models" VALUES(1,'cacad8b00348bcc3454061aebced307f8731954fd2a5ef278b1ab386a1209086',1.79888540284273982052e+09,1,3,'5c466a14b7ae49f9abdd95c1a380c9376cb4f20a7b986088d8f5e30fc59f6906',readfile('tests/locate/format-1.tflite'));
CREATE TABLE scans (
    id INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions,
    t REAL NOT NULL,  -- wall time
    room TEXT NOT NULL,
    first_room TEXT NOT NULL,  -- before any relabelling
    dropped INTEGER NOT NULL DEFAULT 0,
    digest INTEGER NOT NULL,  -- of its session, point, device and levels
    record TEXT NOT NULL  -- the scan's JSON, less t, room and session
);
INSERT INTO "scans" VALUES(1,1,1700000000.5,'büro','büro',0,8518150160198856540,'{"wifi":{"00:00:5e:00:53:00":-61.5},"point":"door","device":"phone","border":true,"mhz":{"00:00:5e:00:53:00":2412}}');
INSERT INTO "scans" VALUES(2,1,1700000002.0,'büro','büro',0,6146302331097882905,'{"gsm":{"62":-77},"lte":{},"source":"modem","duration_s":1.5,"coverage":{"gsm":[[0,124]]}}');
INSERT INTO "scans" VALUES(3,2,1800000102.0,'kitchen','kitchen',1,2863322493307635162,'{"wifi":{"00:00:5e:00:53:00":-40},"device":"cart1","duration_s":2}');
INSERT INTO "scans" VALUES(4,2,1800000104.0,'kitchen','kitchen',0,3263504578529360025,'{"wifi":{"00:00:5e:00:53:00":-41},"device":"cart1","duration_s":2}');
INSERT INTO "scans" VALUES(5,2,1800000106.0,'hall','hal',0,-2638495817120350921,'{"wifi":{"00:00:5e:00:53:00":-70},"device":"cart1","duration_s":2}');
INSERT INTO "scans" VALUES(6,2,1800000108.0,'hall','hal',0,1260234557387879912,'{"wifi":{"00:00:5e:00:53:00":-71},"device":"cart1","duration_s":2}');
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    name TEXT,  -- its scans' "session"
    kind TEXT NOT NULL,  -- walk, point, tour or import
    boot INTEGER REFERENCES boots,  -- NULL if imported
    pending INTEGER NOT NULL DEFAULT 0  -- part of an unfinished import, which nothing reads
);
INSERT INTO "sessions" VALUES(1,'old','import',NULL,0);
INSERT INTO "sessions" VALUES(2,'20270102-102321-812f','tour',1,0);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL /* JSON */);
INSERT INTO "settings" VALUES('offsets_db','{"wifi": -4.0}');
INSERT INTO "settings" VALUES('history_paused','true');
INSERT INTO "settings" VALUES('health','{"cacad8b00348bcc3454061aebced307f8731954fd2a5ef278b1ab386a1209086": {"wifi": {"00:00:5e:00:53:09": 0.01}}}');
CREATE TABLE stays (
    boot INTEGER NOT NULL REFERENCES boots,
    start_s REAL NOT NULL,  -- CLOCK_BOOTTIME
    end_s REAL NOT NULL,
    state TEXT NOT NULL,  -- located, unknown or no-signal
    room TEXT,
    PRIMARY KEY (boot, start_s)
) WITHOUT ROWID;
INSERT INTO "stays" VALUES(2,102.0,122.0,'located','kitchen');
INSERT INTO "stays" VALUES(2,122.0,140.0,'located','hall');
INSERT INTO "stays" VALUES(3,102.0,112.0,'no-signal',NULL);
INSERT INTO "stays" VALUES(3,112.0,130.0,'located','study');
CREATE INDEX scans_in_order ON scans (session);
CREATE INDEX scans_by_room ON scans (session, room, dropped, t);
CREATE INDEX scans_by_content ON scans (t, digest);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('models',1);
COMMIT;

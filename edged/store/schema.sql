-- The store's tables. A change here needs a new FORMAT in database.py.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL /* JSON */);

-- Wall time is epoch + CLOCK_BOOTTIME. When the clock is set, epoch moves, and that boot's records with it.
CREATE TABLE boots (id INTEGER PRIMARY KEY, boot_id TEXT NOT NULL UNIQUE, epoch REAL NOT NULL);

CREATE TABLE stays (
    boot INTEGER NOT NULL REFERENCES boots,
    start_s REAL NOT NULL,  -- CLOCK_BOOTTIME
    end_s REAL NOT NULL,
    state TEXT NOT NULL,  -- located, unknown or no-signal
    room TEXT,
    PRIMARY KEY (boot, start_s)
) WITHOUT ROWID;

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    name TEXT,  -- its scans' "session"
    kind TEXT NOT NULL,  -- walk, point, tour or import
    boot INTEGER REFERENCES boots,  -- NULL if imported
    pending INTEGER NOT NULL DEFAULT 0  -- part of an unfinished import, which nothing reads
);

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
CREATE INDEX scans_in_order ON scans (session);
CREATE INDEX scans_by_room ON scans (session, room, dropped, t);
CREATE INDEX scans_by_content ON scans (t, digest);

CREATE TABLE doors (
    session INTEGER NOT NULL REFERENCES sessions,
    a TEXT NOT NULL,
    b TEXT NOT NULL,
    first_a TEXT NOT NULL,  -- before any relabelling
    first_b TEXT NOT NULL
);

CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    checksum TEXT NOT NULL UNIQUE,
    installed REAL NOT NULL,  -- wall time
    turn INTEGER NOT NULL,  -- the highest is the active model
    rooms INTEGER NOT NULL,
    surveys TEXT NOT NULL,  -- a digest of the surveys as they were when it was installed
    data BLOB NOT NULL
);

-- Each undo. What it did to files is in changes, so that it can be taken back.
CREATE TABLE undos (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id  TEXT NOT NULL,
    finished INTEGER NOT NULL DEFAULT 0,
    redone   INTEGER NOT NULL DEFAULT 0
);

-- Every change of a file, link or folder, stored before it is made.
CREATE TABLE changes (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id     TEXT NOT NULL,
    step        INTEGER NOT NULL,
    made_by     INTEGER NOT NULL,           -- the undo that made it; 0 for a tool call; negative for that undo's redo
    undone_by   INTEGER NOT NULL DEFAULT 0, -- the undo that took it back
    path        TEXT NOT NULL,
    moved_from  TEXT NOT NULL,
    before_kind TEXT NOT NULL,              -- file, link, folder, or empty for nothing
    before_mode INTEGER NOT NULL,
    before_hash TEXT NOT NULL REFERENCES contents,
    after_kind  TEXT NOT NULL,
    after_mode  INTEGER NOT NULL,
    after_hash  TEXT NOT NULL REFERENCES contents
);
CREATE INDEX changes_by_task ON changes (task_id);
-- Without these, deleting a content reads all changes.
CREATE INDEX changes_by_before ON changes (before_hash);
CREATE INDEX changes_by_after ON changes (after_hash);

-- Each content once, since one change's result is the next one's start.
CREATE TABLE contents (
    hash TEXT PRIMARY KEY, -- SHA-256 in hex
    data BLOB NOT NULL
);

-- Small records by name: catalogs, trust, grants, what was learned of an endpoint.
CREATE TABLE records (
    bucket TEXT NOT NULL,
    key    TEXT NOT NULL,
    value  TEXT NOT NULL,
    PRIMARY KEY (bucket, key)
);

CREATE TABLE tasks (
    id        TEXT PRIMARY KEY,
    parent_id TEXT NOT NULL,
    workspace TEXT NOT NULL,
    title     TEXT NOT NULL,
    status    TEXT NOT NULL,
    created   INTEGER NOT NULL, -- Unix milliseconds
    updated   INTEGER NOT NULL,
    state     TEXT NOT NULL     -- JSON
);
CREATE INDEX tasks_by_time ON tasks (parent_id, updated);
CREATE INDEX tasks_by_workspace ON tasks (workspace, parent_id, updated);

-- Every message and call. Ids grow across all tasks, and none is used twice. A step is deleted only with its task.
CREATE TABLE steps (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task_id TEXT NOT NULL REFERENCES tasks,
    time    INTEGER NOT NULL,
    rewind  INTEGER NOT NULL DEFAULT 0, -- the rewind that took it out of the conversation
    data    TEXT NOT NULL               -- JSON
);
CREATE INDEX steps_by_task ON steps (task_id);

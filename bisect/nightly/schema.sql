-- Format 1 of the history. A change here needs a new STORE_FORMAT, a migration in store.c and a
-- fixture in tests/formats.

-- Runs that can be compared with one another, such as those of one configuration.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    balanced_at INTEGER NOT NULL DEFAULT 0 -- the run at which shard_seconds were last refreshed
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    series INTEGER NOT NULL REFERENCES series,
    command TEXT NOT NULL,
    status TEXT NOT NULL,
    seconds REAL NOT NULL,
    shard INTEGER NOT NULL,
    shard_count INTEGER NOT NULL,
    circumstances TEXT NOT NULL, -- JSON: the date, commit, compiler, driver, device and variables
    -- How far each category got, in two bits at its position: 0 untried, 1 tried, 2 built, 3 run.
    progress BLOB NOT NULL,
    furthest INTEGER NOT NULL
);

CREATE TABLE categories (
    series INTEGER NOT NULL REFERENCES series,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    build_seconds REAL NOT NULL,
    test_seconds REAL NOT NULL,
    shard_seconds REAL NOT NULL DEFAULT 0,
    last_without INTEGER NOT NULL DEFAULT 0, -- the last run before one listed it, or 0
    PRIMARY KEY (series, position)
) WITHOUT ROWID;

-- A finding, or a test case that did not pass. A case has no signature.
CREATE TABLE failures (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL REFERENCES series,
    key TEXT NOT NULL,
    stage TEXT,
    class TEXT,
    message TEXT,
    signature TEXT,
    categories TEXT NOT NULL, -- one a line
    cases TEXT NOT NULL,      -- one a line
    -- What triage found out about the stretch that began with the run explained_since.
    explained_since INTEGER NOT NULL DEFAULT 0,
    explanation TEXT,
    traced INTEGER NOT NULL DEFAULT 0,
    bundled INTEGER NOT NULL DEFAULT 0,
    UNIQUE (series, key)
);

-- A failure showed in each run from first_run up to, but not including, end_run that tried its
-- categories. So a failure that stays costs one row, however many nights it stays for.
CREATE TABLE spans (
    failure INTEGER NOT NULL REFERENCES failures,
    first_run INTEGER NOT NULL,
    end_run INTEGER,          -- NULL while it lasts
    outcome INTEGER NOT NULL, -- 3 skipped, 4 failed, 5 flaky, 6 failed as the expectations say
    PRIMARY KEY (failure, first_run)
) WITHOUT ROWID;

-- Five nights in a history of format 1, as SQLite dumps it.
PRAGMA application_id = 1668576098;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
INSERT INTO "categories" VALUES(1,0,'atomic',2.75999999999999967581e-01,0.0,2.75999999999999967581e-01,0);
INSERT INTO "categories" VALUES(1,1,'buffer',0.244,0.001,0.245,0);
INSERT INTO "categories" VALUES(1,2,'queue',2.2799999999999998046e-01,0.001,2.28999999999999981348e-01,0);
INSERT INTO "categories" VALUES(1,3,'usm',0.249,0.006,0.255,0);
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
INSERT INTO "failures" VALUES(1,1,'ce8f5b3f8878be368a15','compile','compile-error','/ci/suite/tests/buffer/map.c:1:34: error: use of undeclared identifier ''map_range''','compile-error: use of undeclared identifier ''map_range''','buffer','',2,'{"commit":"efa56d8a2a565ad085540c4897d94996e8e475de","candidates":["efa56d8a2a565ad085540c4897d94996e8e475de"],"evidence":["The suite moved from 7898b7f0bc88 to efa56d8a2a56.","efa56d8a2a fails with this signature.","Its parent 27fd641efc does not build the failing target at all."],"culprit":{"author":"test <test@example.invalid>","date":"2026-12-30T06:54:19+00:00","subject":"buffer: test mapped ranges","files":["tests/buffer/map.c"]},"blame":"suite","narrowed":true,"bundle":"bugs/buffer-compile-error-b47b7de0","standalone":true}',1,1);
INSERT INTO "failures" VALUES(2,1,'be24f5fa473786ec66a2','compile','compiler-crash','PLEASE submit a bug report to https://github.com/llvm/llvm-project/issues/ and include the crash backtrace, preprocessed source, and associated run script.','compiler-crash: crashed in clang::Preprocessor::HandlePragmaDirective','atomic','',3,'{"toolchain":"clang version 20.0.2","evidence":["The compiler changed from clang version 20.0.1 to clang version 20.0.2."],"blame":"compiler","narrowed":true,"bundle":"bugs/atomic-compiler-crash-0b2a5d45","standalone":true}',1,1);
INSERT INTO "failures" VALUES(3,1,'3e0e7c22e7d6e050938b','run','test-failure','It failed once, and passed when it was run again.','one-off','queue','',0,NULL,0,0);
INSERT INTO "failures" VALUES(4,1,'c9862260016804205f60','run','test-failure','usm.c:7: FAILED: usm_alloc','test-failure: FILE: FAILED: usm_alloc','usm','',5,'{"evidence":["The driver changed from libpocl.so.6.0 to libpocl.so.7.1."],"blame":"driver","narrowed":true,"objects":["tests/usm/CMakeFiles/test_usm_objects.dir/alloc.c.o"],"bundle":"bugs/usm-test-failure-5139c0bc","standalone":false}',1,1);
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
INSERT INTO "runs" VALUES(1,1,'triage','clean',2.03803195099999356898e+00,1,1,'{"run":{"date":"2026-12-01T02:17:00Z","commit":"7898b7f0bc88b65956d0ba68f2c3fdf5da85c7af","toolchain":"clang version 20.0.1","driver":"libpocl.so.6.0"},"suite_id":"9b7d7ba6181b7b999c8b","compiler_id":"c26217bc2d188222e0dc","driver_id":"426558aada568a7326ef","compiler":"/ci/tools/bin/cc","compiler_file_id":"f45701e48261196f5562","tools":{"cc":"clang version 20.0.1"},"variables":{"OCL_ICD_VENDORS":"/ci/d"}}',X'FF00',3);
INSERT INTO "runs" VALUES(2,1,'triage','isolated',4.70592004000081942649e-01,1,1,'{"run":{"date":"2026-12-02T02:17:00Z","commit":"efa56d8a2a565ad085540c4897d94996e8e475de","toolchain":"clang version 20.0.1","driver":"libpocl.so.6.0"},"suite_id":"9c4f55af26f9e36ae886","compiler_id":"c26217bc2d188222e0dc","driver_id":"426558aada568a7326ef","compiler":"/ci/tools/bin/cc","compiler_file_id":"f45701e48261196f5562","tools":{"cc":"clang version 20.0.1"},"variables":{"OCL_ICD_VENDORS":"/ci/d"}}',X'F700',3);
INSERT INTO "runs" VALUES(3,1,'triage','isolated',1.72508244999971793731e+00,1,1,'{"run":{"date":"2026-12-03T02:17:00Z","commit":"efa56d8a2a565ad085540c4897d94996e8e475de","toolchain":"clang version 20.0.2","driver":"libpocl.so.6.0"},"suite_id":"9c4f55af26f9e36ae886","compiler_id":"62ec1cea360de2a1036d","driver_id":"426558aada568a7326ef","compiler":"/ci/tools/bin/cc","compiler_file_id":"c0defb0db036c7f47557","tools":{"cc":"clang version 20.0.2"},"variables":{"OCL_ICD_VENDORS":"/ci/d"}}',X'F500',3);
INSERT INTO "runs" VALUES(4,1,'triage','isolated',7.21734637999816186493e-01,1,1,'{"run":{"date":"2026-12-04T02:17:00Z","commit":"f74f42b73b681b0e8dbcc09865219b8c5f3671f2","toolchain":"clang version 20.0.2","driver":"libpocl.so.6.0"},"suite_id":"dd7600999a99b42a55ca","compiler_id":"62ec1cea360de2a1036d","driver_id":"426558aada568a7326ef","compiler":"/ci/tools/bin/cc","compiler_file_id":"c0defb0db036c7f47557","tools":{"cc":"clang version 20.0.2"},"variables":{"OCL_ICD_VENDORS":"/ci/d"}}',X'FD00',3);
INSERT INTO "runs" VALUES(5,1,'triage','isolated',6.25902956999652815284e-01,1,1,'{"run":{"date":"2026-12-05T02:17:00Z","commit":"f74f42b73b681b0e8dbcc09865219b8c5f3671f2","toolchain":"clang version 20.0.2","driver":"libpocl.so.7.1"},"suite_id":"dd7600999a99b42a55ca","compiler_id":"62ec1cea360de2a1036d","driver_id":"db3a277f1c61e3f2b201","compiler":"/ci/tools/bin/cc","compiler_file_id":"c0defb0db036c7f47557","tools":{"cc":"clang version 20.0.2"},"variables":{"OCL_ICD_VENDORS":"/ci/d"}}',X'BD00',3);
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    balanced_at INTEGER NOT NULL DEFAULT 0 -- the run at which shard_seconds were last refreshed
);
INSERT INTO "series" VALUES(1,'7cb869ca421dcb643b66','cmake',5);
CREATE TABLE spans (
    failure INTEGER NOT NULL REFERENCES failures,
    first_run INTEGER NOT NULL,
    end_run INTEGER,          -- NULL while it lasts
    outcome INTEGER NOT NULL, -- 3 skipped, 4 failed, 5 flaky, 6 failed as the expectations say
    PRIMARY KEY (failure, first_run)
) WITHOUT ROWID;
INSERT INTO "spans" VALUES(1,2,4,4);
INSERT INTO "spans" VALUES(2,3,NULL,4);
INSERT INTO "spans" VALUES(3,4,5,5);
INSERT INTO "spans" VALUES(4,5,NULL,4);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',5);
COMMIT;

BEGIN TRANSACTION;
CREATE TABLE sources (platform TEXT NOT NULL, agent TEXT NOT NULL, source TEXT NOT NULL, PRIMARY KEY (platform, agent, source));
INSERT INTO "sources" VALUES('local','ada','<players.py>');
COMMIT;
PRAGMA user_version = 1;

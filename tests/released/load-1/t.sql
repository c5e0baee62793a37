BEGIN TRANSACTION;
CREATE TABLE "facts" (fact_key TEXT PRIMARY KEY, "id" TEXT, "at" TEXT, "n", "note" TEXT) WITHOUT ROWID;
INSERT INTO "facts" VALUES('81e6ec92c04c0e9aa4ea3de4bca6005b7194129ccdf2c72ad6d4d762a19fe3ef','2','2025-03-04 10:51:00.5',2.5,'é');
INSERT INTO "facts" VALUES('f3532d2a8e0ce6392e070769f9ed0505251f7126c878e6edd7a7a0045a93b8cb','1','2025-03-04 09:51:00',3,'a, "b"
c');
CREATE TABLE samekey_recipes (table_name TEXT PRIMARY KEY COLLATE NOCASE, recipe TEXT NOT NULL);
INSERT INTO "samekey_recipes" VALUES('facts','{"version":1,"key":["at","id"],"number":[],"time":["at"],"timezone":null,"time_formats":[]}');
COMMIT;

use std::fs;

use crate::facts::Recipe;
use crate::load::{Load, LoadErrorKind as Kind};

#[test]
fn an_error_says_what_was_wrong_and_where() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    fs::write(path("rows.csv"), "id,at\n1,2025-03-04 10:00:00\n2,never\n").unwrap();
    fs::write(path("open.csv"), "id\n\"1\n2\n").unwrap();
    fs::write(path("text.db"), "This is no database, and long enough for SQLite to say so.")
        .unwrap();
    let by_id = || Load::new(Recipe::new(["id"]));
    by_id().run([path("rows.csv")], path("loaded.db")).unwrap();

    let bad_row = Kind::BadRow { source: path("rows.csv"), line: 3, column: "at".to_owned() };
    let missing = || Kind::MissingColumn { name: "user".to_owned() };
    let timed = || Load::new(Recipe::new(["id"]).time("at"));
    let table = [
        (by_id(), "rows.csv", "new.xyz", Kind::Settings),
        (by_id(), "rows.csv", "rows.csv", Kind::Settings),
        (by_id().encoding("none"), "rows.csv", "new.db", Kind::Settings),
        (by_id().table(""), "rows.csv", "new.db", Kind::Settings),
        (by_id(), "absent.csv", "new.db", Kind::Source { name: path("absent.csv") }),
        (by_id(), "open.csv", "new.db", Kind::Source { name: path("open.csv") }),
        (timed(), "rows.csv", "new.db", bad_row.clone()),
        (timed().rejects(path("bad.jsonl"), 0), "rows.csv", "new.db", bad_row),
        (Load::new(Recipe::new(["user"])), "rows.csv", "new.db", missing()),
        (Load::new(Recipe::new(["id"]).number("user")), "rows.csv", "new.db", missing()),
        (Load::new(Recipe::new(["at"])), "rows.csv", "loaded.db", Kind::OtherRecipe),
        (by_id().rejects(path("absent/bad.jsonl"), 1), "rows.csv", "new.db", Kind::Rejects),
        (by_id(), "rows.csv", "text.db", Kind::Target),
    ];
    for (load, source, target, kind) in table {
        let error = load.run([path(source)], path(target)).unwrap_err();
        assert_eq!(*error.kind(), kind, "{error}");
    }
}

use crate::support::{PYTHON, Ran, Workdir, edited, in_project, losses, samekey, snapshot};

const CORRECT: &str = include_str!("../../src/labs/durable/python/durable.py");
const WORKSHEET: [&str; 8] = [
    "lease-never-ends",
    "check-then-insert",
    "deferred-begin",
    "unfenced-complete",
    "unfenced-release",
    "purge-by-stale-list",
    "action-inside-transaction",
    "effect-commits-first",
];

fn shown(id: &str, what: &str) -> String {
    samekey(&format!("show {id} --only {what} --cases 48")).exits(0).out
}

fn hunt(dir: &Workdir, ids: &[&str], options: &str) -> Ran {
    let mutants: String = ids.iter().map(|id| format!(" --mutant {id}")).collect();
    dir.samekey(&format!("hunt{mutants} {options}")).exits(0)
}

#[test]
fn a_witness_is_a_timeline_and_a_test() {
    snapshot!("durable-reveal", samekey("show check-then-insert --reveal --seed 7").exits(0).out);
}

#[test]
fn witnesses_of_version_1_hold_on_the_reference_and_fail_their_fragments_in_both_languages() {
    let (dir, saved) = (Workdir::new(), in_project("tests/released/witness-1/durable"));
    dir.samekey(&format!("replay {}", saved.display())).exits(0);
    for id in WORKSHEET {
        let replay = format!("replay {}/{id}.json --format json", saved.display());
        dir.write("durable.py", shown(id, "python-lab"));
        let [rust, python] =
            [format!("--mutant {id}"), "--submission durable.py".to_owned()].map(|subject| {
                dir.samekey(&format!("{replay} {subject}")).exits(1).json()["witnesses"][0].clone()
            });
        assert_eq!(
            [&rust["law"], &rust["expected"]],
            [&python["law"], &python["expected"]],
            "{id}"
        );
    }
}

#[test]
fn a_race_costs_its_own_step_and_is_shown_with_a_column_for_each_worker() {
    let dir = Workdir::new();
    dir.write("class/racy.py", shown("deferred-begin", "python-lab"));
    let class = dir
        .samekey("grade-class class --lab durable --through 2 --out marks --format json")
        .exits(0);
    assert_eq!(losses(&class.json()["submissions"][0]), "2");
    let feedback = dir.read("marks/feedback/racy.txt");
    assert!(feedback.contains("✗ raises OperationalError: database is locked"), "{feedback}");
    assert!(dir.read("marks/report.html").contains("B (a correct worker)</th>"));
}

#[test]
fn a_race_that_a_death_makes_room_for_is_still_a_race() {
    // On these seeds the law about crashes draws such a schedule.
    let table =
        [("check-then-insert", 11, "claim-race"), ("purge-by-stale-list", 87, "purge-race")];
    for (mutant, seed, law) in table {
        let hunt = samekey(&format!("hunt --mutant {mutant} --seed {seed} --format json"));
        assert_eq!(hunt.exits(0).json()["mutants"][0]["law"], law);
    }
}

#[test]
fn a_table_or_a_function_of_the_answer_s_own_is_new_in_each_scenario() {
    let lookup_after = |first: &str| {
        let own = format!(
            "def lookup(db, scope, digest, now):\n    {first}\n    return look(db, scope, digest, now)"
        );
        let dir = Workdir::new();
        dir.write("durable.py", format!("{CORRECT}\nlook = lookup\n{own}\n"));
        let grade = dir
            .samekey("grade durable.py --lab durable --through 1 --cases 2 --format json")
            .json();
        let findings = grade["steps"][0]["findings"].as_array().unwrap().iter();
        Vec::from_iter(findings.map(|finding| finding["law"].as_str().unwrap().to_owned()))
    };
    let counted = r#"db.executescript("CREATE TABLE IF NOT EXISTS seen (x); INSERT INTO seen VALUES (1)")
    assert db.execute("SELECT count(*) FROM seen").fetchall()[0][0] <= 8"#;
    assert_eq!(lookup_after(counted), [""; 0]);
    let racy = r#"db.execute("SELECT 1 FROM sqlite_master WHERE name = 'own'").fetchall() or db.execute("CREATE TABLE own (x)")"#;
    assert!(lookup_after(racy).contains(&"lookup-race".to_owned()));
    let late = r#"look(db, scope, digest, now)[0] == "replay" and db.execute("SELECT one()").fetchall()
    db.create_function("one", 0, lambda: 1)"#;
    assert!(lookup_after(late).contains(&"lookup-replay".to_owned()));
}

#[test]
fn the_untouched_starter_earns_nothing_and_its_kit_runs_no_clean_up_after_a_kill() {
    let dir = Workdir::new();
    dir.samekey("new lab --lab durable").exits(0);
    assert_eq!(dir.samekey("grade lab --lab durable --format json").exits(1).json()["score"], 0.0);
    let test = r#"
    def test_kill(self):
        def call(db):
            try:
                durable.execute_atomic(db, "s", "d", "A", action.write, 0)
            finally:
                cleaned.append(True)

        with Simulation() as world:
            action, cleaned = world.action("A", 1), []
            a, b = world.start(call), world.start(lambda db: durable.claim(db, "s", "d", "B", 0))
            a.until_action()
            b.finish()
            self.assertEqual(world.rows(), [])
            a.kill()
            b.finish()
            self.assertEqual((cleaned, world.effects(), b.result), ([], [], ("new", None)))
"#;
    dir.write("lab/durable.py", CORRECT)
        .write("lab/test_durable.py", dir.read("lab/test_durable.py") + test);
    Ran::of(dir.command(PYTHON).current_dir(dir.path("lab")).args(["-m", "unittest"]), b"")
        .exits(0);
}

/// Pastes the worksheet's witnesses into a starter, and grades them as a student's tests.
fn printed_tests_kill_their_fragments(language: &str, file: &str) -> Workdir {
    let dir = Workdir::new();
    dir.samekey(&format!("new lab --lab durable --lang {language}")).exits(0);
    dir.write(file, WORKSHEET.map(|id| shown(id, &format!("{language}-test"))).join("\n"));
    let grade =
        dir.samekey("grade-tests lab --lab durable --hint name --format json").exits(1).json();
    assert_eq!(grade["set_aside"], serde_json::json!([]));
    let predictions = grade["predictions"].as_array().unwrap();
    assert_eq!(
        predictions.iter().filter(|prediction| prediction["held"] == true).count(),
        8,
        "{grade:#}"
    );
    dir
}

#[test]
#[ignore = "runs a suite on every mutant"]
fn printed_python_tests_kill_their_fragments() {
    printed_tests_kill_their_fragments("python", "lab/test_worksheet.py");
}

#[test]
#[ignore = "builds SQLite twice"]
fn a_rust_answer_and_its_tests_are_graded() {
    let dir = printed_tests_kill_their_fragments("rust", "lab/tests/worksheet.rs");
    let deferred = (
        "let transaction = begin(db)?;\n    let state",
        "let transaction = db.unchecked_transaction()?;\n    let state",
    );
    // Right, though it retries on any error and leaves a table on a connection that is killed.
    let release = "pub fn release(db: &Connection, scope: &str, owner: &str) -> Result<bool> {";
    let stubborn = format!(
        r#"{release}
            db.execute_batch("CREATE TEMP TABLE own (x)")?;
            while db.execute_batch("BEGIN IMMEDIATE").is_err() {{}}
            let released = delete(db, scope, owner)?;
            while db.execute_batch("COMMIT").is_err() {{}}
            db.execute_batch("DROP TABLE own").map(|()| released)
        }}
        {}"#,
        release.replace("release", "delete")
    );
    let purge = "pub fn purge(db: &Connection, now: i64) -> Result<usize> {";
    let answer = edited(
        include_str!("../../src/labs/durable/reference.rs"),
        &[
            ("super::types", "labkit"),
            deferred,
            (release, &stubborn),
            (purge, &format!("{purge} assert!(now < 0);")),
        ],
    );
    let line = 1 + answer.lines().position(|line| line.starts_with(purge)).unwrap();
    dir.write("lab/src/lib.rs", answer);
    let grade = dir.samekey("grade lab --lab durable --cases 4 --format json").exits(1).json();
    assert_eq!(losses(&grade), "2 5");
    assert_eq!(grade["steps"][4]["findings"][0]["at"], format!("src/lib.rs:{line}"));
}

#[test]
#[ignore = "grades whole answers"]
fn answers_that_were_written_apart_lose_marks_in_their_own_step_alone() {
    let mut bench = Workdir::new().command(PYTHON);
    bench.current_dir(in_project("benches")).args([
        "durable_answers.py",
        "--binary",
        env!("CARGO_BIN_EXE_samekey"),
    ]);
    let names = [
        "compare_and_swap",
        "retry_with_sleep",
        "s5_commits_each_batch",
        "s2_spins_on_expired_row",
        "s3_remembers_finished_scopes",
        "s7_mutex_leaks",
    ];
    assert!(Ran::of(bench.args(names), b"").exits(0).out.contains("6 of 6 answers"));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "starts thousands of processes"]
fn real_processes_keep_every_promise_and_show_the_same_faults() {
    let dir = Workdir::new();
    let ids =
        ["check-then-insert", "deferred-begin", "effect-commits-first", "purge-by-stale-list"];
    hunt(&dir, &ids, "--cases 48 --save-witnesses .");
    ids.iter().for_each(|id| _ = dir.write(&format!("{id}.py"), shown(id, "python-lab")));
    dir.write("reference.py", CORRECT);
    let mut python = dir.command(PYTHON);
    python
        .args(["tests/python/real_processes.py", "tests/answers/durable/right"].map(in_project))
        .arg(".");
    assert_eq!(
        Vec::from_iter(Ran::of(&mut python, b"").exits(0).out.lines()),
        [
            "check-then-insert [['new', None], ['new', None]] [('A', None)] []",
            "deferred-begin ['database is locked', ['new', None]] [('B', None)] []",
            "effect-commits-first [None] [] [('A',)]",
            "purge-by-stale-list [1, ['new', None]] [] []",
        ]
    );
}

#[test]
fn what_a_process_keeps_goes_with_its_connection_however_slowly_it_loads() {
    let once = r#"
import sqlite3, time
until = time.process_time() + 0.004
while time.process_time() < until:
    pass
ready = []

class Named(sqlite3.Cursor):
    pass

def lookup(db, scope, digest, now):
    if not ready:
        db.row_factory = sqlite3.Row
        ready.append(True)
    row = db.cursor(Named).execute("SELECT * FROM records WHERE scope = ? AND expires_at > ?", (scope, now)).fetchone()
    if not row or row["fingerprint"] != digest:
        return ("conflict" if row else "new"), None
    return ("busy", None) if row["response"] is None else ("replay", json.loads(row["response"]))
"#;
    Workdir::new()
        .write("durable.py", format!("{CORRECT}{once}"))
        .samekey("grade durable.py --lab durable --through 1")
        .exits(0);
}

#[test]
#[ignore = "needs the oldest and the newest Python, in SAMEKEY_PYTHONS"]
fn right_answers_get_full_marks_on_the_oldest_and_the_newest_python() {
    let sets_autocommit = "
def with_autocommit(function):
    def call(db, *arguments):
        if hasattr(db, 'autocommit') and not db.in_transaction:
            db.autocommit = True
        return function(db, *arguments)
    return call
for name in 'lookup claim complete release purge execute execute_atomic'.split():
    globals()[name] = with_autocommit(globals()[name])";
    let right = include_str!("../../src/labs/durable/python/durable.py");
    // With autocommit on, `with db:` ends no transaction.
    let ends_it = "    try:
        yield
    except BaseException:
        db.execute('ROLLBACK')
        raise
    db.execute('COMMIT')";
    let right = right.replace("    with db:\n        yield", ends_it);
    let dir = Workdir::new();
    dir.write("durable.py", right + sets_autocommit).write("lab.py", crate::support::LAB);
    for python in std::env::var("SAMEKEY_PYTHONS").unwrap().split(':') {
        for answer in ["durable.py --lab durable", "lab.py"] {
            dir.samekey(&format!("grade {answer} --cases 4 --python {python}")).exits(0);
        }
    }
}

#[test]
#[ignore = "grades a whole answer"]
fn a_fault_in_claim_is_not_charged_again_to_a_step_that_calls_it_inside_a_savepoint() {
    let atomic = r#"
def execute_atomic(db, scope, digest, owner, action, now):
    db.execute("SAVEPOINT whole")
    try:
        state = claim(db, scope, digest, owner, now)
        if state[0] == "new":
            state = "new", action(db)
            complete(db, scope, owner, state[1], now)
    except BaseException:
        db.execute("ROLLBACK TO whole")
        raise
    finally:
        db.execute("RELEASE whole")
    return state

def claim(db, scope, digest, owner, now):
    state = lookup(db, scope, digest, now)
    if state[0] == "new":
        db.execute(WRITE, (scope, digest, owner, None, now + LEASE))
    return state
"#;
    let dir = Workdir::new();
    dir.write("durable.py", format!("{CORRECT}{atomic}"));
    assert_eq!(
        losses(&dir.samekey("grade durable.py --lab durable --cases 4 --format json").json()),
        "2"
    );
}

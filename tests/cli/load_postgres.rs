//! The loader finds its server, and its table, as psql would. `.ci/postgres` starts that server.
#![cfg(unix)]

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::{env, fs, thread};

use crate::support::{Ran, Workdir};

struct Server {
    dir: Workdir,
    url: String,
    port: String,
    /// It holds the socket and the certificates.
    folder: String,
    /// Of this test alone.
    schema: String,
}

impl Server {
    fn new(test: &str) -> Server {
        let [url, folder] =
            ["SAMEKEY_POSTGRES", "SAMEKEY_POSTGRES_FOLDER"].map(|name| env::var(name).unwrap());
        let port = url.rsplit([':', '/']).nth(1).unwrap().to_owned();
        let server = Server {
            dir: Workdir::new(),
            url,
            port,
            folder,
            schema: format!("{test}_{}", std::process::id()),
        };
        server.query(&format!("CREATE SCHEMA {}", server.schema));
        server.dir.write("a.csv", "k\n1\n");
        server
    }

    fn query(&self, sql: &str) -> Vec<String> {
        let mut client = postgres::Client::connect(&self.url, postgres::NoTls).unwrap();
        client.query(sql, &[]).unwrap().iter().map(|row| row.get(0)).collect()
    }

    /// `line` is variables, a URL and options. It has none of the caller's own settings or files.
    fn load(&self, line: &str) -> Ran {
        let line = line.replace("$FOLDER", &self.folder).replace("$SCHEMA", &self.schema);
        let (variables, arguments) = line.split_at(line.find("postgres://").unwrap());
        let mut load =
            self.dir.binary(&format!("load a.csv --key k --format json --into {arguments}"));
        load.env_clear()
            .env("HOME", self.dir.path(""))
            .env("PGPORT", &self.port)
            .env("PGHOST", "127.0.0.1");
        load.env("PGOPTIONS", format!("-c search_path={}", self.schema));
        load.envs(variables.split_whitespace().map(|pair| pair.split_once('=').unwrap()));
        Ran::of(&mut load, b"")
    }

    fn keep(&self, name: &str, content: impl AsRef<[u8]>, mode: u32) {
        fs::set_permissions(
            self.dir.write(name, content).path(name),
            fs::Permissions::from_mode(mode),
        )
        .unwrap();
    }

    fn own(&self, name: &str) -> Vec<u8> {
        fs::read(format!("{}/{name}", self.folder)).unwrap()
    }
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn the_variables_and_the_password_file_fill_in_what_the_url_leaves_out() {
    let server = Server::new("variables");
    let login = "PGUSER=samekey PGDATABASE=postgres";
    server.load(&format!("{login} PGPASSWORD=samekey postgres://")).exits(0);
    assert_eq!(server.query(&format!("SELECT k FROM {}.facts", server.schema)), ["1"]);
    server
        .load("PGDATABASE=absent postgres://samekey:samekey@")
        .cannot_run("\"absent\" does not exist");
    server.load(&format!("PGDATABASE=absent {}", server.url)).exits(0);

    let lines = format!(
        "# mine\n*:*:other:*:no\n{}:*:*:samekey:same\\key\n127.0.0.1:*:*:*:wrong\n",
        server.folder
    );
    server.keep(".pgpass", &lines, 0o600);
    server.load(&format!("{login} PGHOST=$FOLDER PGSSLMODE=verify-full postgres://")).exits(0);
    server.load(&format!("{login} postgres://?host=$FOLDER/absent,$FOLDER")).exits(0);
    server.load(&format!("{login} postgres://")).cannot_run("password authentication failed");
    server.keep(".pgpass", &lines, 0o644);
    server.load(&format!("{login} PGHOST=$FOLDER postgres://")).cannot_run("permissions 0600");
    for (setting, cause) in [
        ("PGSERVICE=a", "PGSERVICE=a"),
        ("PGGSSENCMODE=require", "PGGSSENCMODE"),
        ("PGTZ=Nowhere", "Nowhere"),
    ] {
        server.load(&format!("{setting} {}", server.url)).cannot_run(cause);
    }
    server.load(&format!("{}?sslmod=require", server.url)).cannot_run("\"sslmod\"");
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn certificates_are_checked_as_each_sslmode_says() {
    let server = Server::new("certificates");
    let load = |settings: &str| server.load(&format!("{}?{settings}", server.url));
    let other_name = "hostaddr=127.0.0.1&host=localhost";
    load("sslmode=require").exits(0);
    load("sslrootcert=system").cannot_run("UnknownIssuer");
    load("sslrootcert=system&sslmode=require").cannot_run("needs sslmode=verify-full");
    server.keep(".postgresql/root.crt", server.own("root.crt"), 0o644);
    load("sslmode=verify-full").exits(0);
    load(&format!("sslmode=verify-ca&{other_name}")).exits(0);
    load(&format!("sslmode=verify-full&{other_name}")).cannot_run("not valid for name");
    // It has the right authority's name, and another key.
    server.keep(".postgresql/root.crt", server.own("impostor.crt"), 0o644);
    load("sslmode=require").cannot_run("BadSignature");
    assert!(load("sslmode=prefer").exits(0).err.contains("not encrypted"));

    let by_certificate =
        "postgres://by_certificate@/postgres?sslmode=require&sslrootcert=$FOLDER/root.crt";
    server.load(by_certificate).cannot_run("certificate");
    server.keep(".postgresql/postgresql.crt", server.own("client.crt"), 0o644);
    server.keep(".postgresql/postgresql.key", server.own("client.key"), 0o644);
    server.load(by_certificate).cannot_run("permissions 0600");
    server.keep(".postgresql/postgresql.key", server.own("client.key"), 0o600);
    server.load(by_certificate).exits(0);
}

#[test]
#[ignore = "needs the servers that .ci/postgres starts"]
fn a_certificate_of_version_1_encrypts_and_is_refused_where_it_must_be_verified() {
    let (server, url) = (Server::new("version_1"), env::var("SAMEKEY_POSTGRES_VERSION_1").unwrap());
    let load = |mode: &str| server.load(&format!("PGOPTIONS= {url}?sslmode={mode}"));
    for mode in ["require", "prefer", "require&channel_binding=require"] {
        assert_eq!(load(mode).exits(0).err, "");
    }
    server.keep(".postgresql/root.crt", server.own("root.crt"), 0o644);
    // `prefer` must not take this for a reason to send the rows in plain text.
    for mode in ["verify-full", "verify-ca", "require", "prefer"] {
        load(mode).cannot_run("<(echo subjectAltName=IP:127.0.0.1)");
    }
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_dot_names_a_schema_unless_a_table_has_it_in_its_name() {
    let server = Server::new("schemas");
    let inserted = |table: &str| {
        server.load(&format!("{} --table {table}", server.url)).exits(0).json()["inserted"].clone()
    };
    assert_eq!(
        ["$SCHEMA.events", "events", "\"old.style\"", "old.style"].map(inserted),
        [1, 0, 1, 0]
    );
    let tables = format!(
        "SELECT tablename::text FROM pg_tables WHERE schemaname = '{}' ORDER BY 1",
        server.schema
    );
    assert_eq!(server.query(&tables), ["events", "old.style", "samekey_recipes"]);
    server
        .load(&format!("{} --table absent.events", server.url))
        .cannot_run("there is no schema \"absent\"");
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_dry_run_is_refused_where_the_load_would_be_and_leaves_nothing() {
    let server = Server::new("dry");
    let wide = |cell: &dyn Fn(usize) -> String| {
        String::from_iter((0..900).map(|column| format!(",{}", cell(column))))
    };
    for (source, cause) in [
        ("k,xmin\n1,2\n".to_owned(), "\"xmin\""),
        (format!("k,{}\n1,2\n", "é".repeat(32)), "longer than 63 bytes"),
        (
            format!("k{}\n1{}\n", wide(&|column| format!("c{column}")), wide(&|_| "x".repeat(15))),
            "row is too big",
        ),
    ] {
        server.dir.write("a.csv", source);
        ["--dry-run", ""]
            .iter()
            .for_each(|option| server.load(&format!("{} {option}", server.url)).cannot_run(cause));
    }
    server.dir.write("a.csv", "k\n1\n");
    server.load(&format!("{} --dry-run", server.url)).exits(0);
    assert_eq!(
        server.query(&format!(
            "SELECT tablename::text FROM pg_tables WHERE schemaname = '{}'",
            server.schema
        )),
        [""; 0]
    );
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_connection_that_is_lost_at_the_commit_leaves_the_outcome_unknown() {
    let (server, relay) = (Server::new("commit"), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = server.url.replace(&server.port, &relay.local_addr().unwrap().port().to_string());
    let mut real = TcpStream::connect(format!("127.0.0.1:{}", server.port)).unwrap();
    thread::spawn(move || {
        let (mut client, mut bytes) = (relay.accept().unwrap().0, vec![0; 1 << 16]);
        let (mut from, mut to) = (real.try_clone().unwrap(), client.try_clone().unwrap());
        thread::spawn(move || std::io::copy(&mut from, &mut to));
        while let Ok(length @ 1..) = client.read(&mut bytes) {
            if bytes[..length].ends_with(b"COMMIT\0") {
                client.shutdown(Shutdown::Both).unwrap();
            }
            real.write_all(&bytes[..length]).unwrap();
        }
    });
    let told = server.load(&format!("{url}?sslmode=disable")).exits(2).err;
    assert!(told.contains("outcome is unknown") && !told.contains("Nothing was loaded"), "{told}");
    assert_eq!(server.load(&server.url).exits(0).json()["inserted"], 0);
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn a_dry_run_by_a_role_that_does_not_own_the_table_refuses_a_new_column() {
    let server = Server::new("owner");
    let role = &server.schema;
    server.load(&server.url).exits(0);
    server.query(&format!("CREATE ROLE {role} LOGIN PASSWORD 'a?b=c'"));
    server.query(&format!("GRANT USAGE ON SCHEMA {role} TO {role}"));
    server.query(&format!("GRANT ALL ON ALL TABLES IN SCHEMA {role} TO {role}"));
    let dry_run = format!("postgres://{role}:a?b=c@/postgres --dry-run");
    assert_eq!(server.load(&dry_run).exits(0).err, "");
    server.dir.write("a.csv", "k,new\n1,2\n");
    server.load(&dry_run).cannot_run("only the owner");
}

#[test]
#[ignore = "needs the server that .ci/postgres starts"]
fn loads_go_through_pgbouncer_in_transaction_mode_and_leave_nothing_behind() {
    let (server, url) = (Server::new("pooled"), env::var("SAMEKEY_PGBOUNCER").unwrap());
    let load = |number: usize| {
        let (file, dry) = (format!("{number}.csv"), if number % 5 == 4 { "--dry-run" } else { "" });
        server.dir.write(&file, format!("k,at\n{number},2025-03-04 10:00\n"));
        let mut load = server
            .dir
            .binary(&format!("load {file} --key k --into {url} --table {}.t {dry}", server.schema));
        Ran::of(
            load.env("PGTZ", "Asia/Tokyo").env("PGDATESTYLE", "ISO, DMY").env("PGGEQO", "off"),
            b"",
        )
        .exits(0);
    };
    load(0);
    server.query(&format!("ALTER TABLE {}.t ALTER at TYPE timestamptz USING NULL", server.schema));
    thread::scope(|scope| (1..=20).for_each(|number| _ = scope.spawn(move || load(number))));
    let stored =
        format!("SELECT count(*) || ' ' || max(at AT TIME ZONE 'UTC') FROM {}.t", server.schema);
    assert_eq!(server.query(&stored), ["17 2025-03-04 01:00:00"]);
    let mut pooled = postgres::Client::connect(&url, postgres::NoTls).unwrap();
    let left = "SELECT name FROM pg_prepared_statements UNION SELECT name FROM pg_settings WHERE setting = 'Asia/Tokyo'";
    assert!(pooled.query_typed(left, &[]).unwrap().is_empty());
}

use std::path::Path;
use std::process::Command;

use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::UnixTime;
use tempfile::TempDir;

use super::{Trust, Verifier, certificates, provider};

const AUTHORITY: &str = "basicConstraints=critical,CA:true";
const ONLY_ANOTHER_NAME: &str = "nameConstraints=critical,permitted;DNS:other.test";
/// Any extension makes a certificate one of version 3.
const PLAIN: &str = "basicConstraints=CA:false";

fn bash(folder: &Path, script: &str, words: &[&str]) {
    let ran = Command::new("bash")
        .args(["-ec", script, "bash"])
        .args(words)
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
}

/// Has `anchor.crt`, under that `root.crt`, and under that `server.crt`, each with these extensions.
fn chain(extensions: [&str; 3]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"
        issue() {
            echo "$3" >own
            openssl req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$2" -keyout "$1.key" -out "$1.csr"
            openssl x509 -req -in "$1.csr" -out "$1.crt" ${3:+-extfile own} "${@:4}"
        }
        issue anchor anchor "$1" -signkey anchor.key
        issue root root "$2" -CA anchor.crt -CAkey anchor.key -CAcreateserial
        issue server db.test "$3" -CA root.crt -CAkey root.key -CAcreateserial"#;
    bash(folder.path(), script, &extensions);
    folder
}

/// What a client says of `file` as the certificate of `db.test`.
fn verified(folder: &TempDir, file: &str, trusted: Option<&str>) -> Result<(), String> {
    let [own, chain] =
        [file, "root.crt"].map(|name| certificates(&folder.path().join(name)).unwrap());
    let trust = trusted.map(|file| Trust::read(Some(&folder.path().join(file))).unwrap());
    let verifier = Verifier { trust, algorithms: provider().signature_verification_algorithms };
    let name = "db.test".try_into().unwrap();
    let verified = verifier.verify_server_cert(&own[0], &chain, &name, &[], UnixTime::now());
    verified.map(drop).map_err(|error| error.to_string())
}

#[test]
#[ignore = "needs bash and openssl"]
fn a_common_name_counts_only_under_authorities_that_may_issue_any_name() {
    let accepts =
        |extensions| verified(&chain(extensions), "server.crt", Some("anchor.crt")).is_ok();
    let [constrained, for_clients] = [ONLY_ANOTHER_NAME, "extendedKeyUsage=clientAuth"]
        .map(|more| format!("{AUTHORITY}\n{more}"));
    assert!(accepts([AUTHORITY, AUTHORITY, PLAIN]));
    assert!(!accepts([AUTHORITY, PLAIN, PLAIN]));
    assert!(!accepts([&constrained, AUTHORITY, PLAIN]));
    assert!(!accepts([AUTHORITY, &constrained, PLAIN]));
    assert!(!accepts([AUTHORITY, &for_clients, PLAIN]));
    assert!(!accepts([AUTHORITY, AUTHORITY, "subjectAltName=DNS:other.test"]));
}

#[test]
#[ignore = "needs bash, and an openssl before 3.2, which still makes certificates of version 1"]
fn version_1_is_refused_only_where_it_must_be_verified_and_the_command_given_mends_it() {
    let folder = chain([AUTHORITY, AUTHORITY, ""]);
    assert_eq!(verified(&folder, "server.crt", None), Ok(()));
    let refusal = verified(&folder, "server.crt", Some("anchor.crt")).unwrap_err();
    let [command, self_signing] = [1, 3].map(|place| refusal.split('`').nth(place).unwrap());
    bash(folder.path(), command, &[]);
    assert_eq!(verified(&folder, "new.crt", Some("anchor.crt")), Ok(()));
    bash(
        folder.path(),
        &command.replace("-CA root.crt -CAkey root.key -CAcreateserial", self_signing),
        &[],
    );
    assert_eq!(verified(&folder, "new.crt", Some("new.crt")), Ok(()));
}

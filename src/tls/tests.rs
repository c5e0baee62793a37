use std::process::Command;

use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::UnixTime;

use super::{Trust, Verifier, certificates, provider};

/// Whether `db.test` is accepted under an intermediate with these extensions. It has only a common name.
fn accepts(of_intermediate: &str, of_server: Option<&str>) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"set -e
        request() { openssl req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$1" -keyout "$1.key" "${@:2}"; }
        issue() { request "$1" | openssl x509 -req -CA "$2.crt" -CAkey "$2.key" -CAcreateserial -out "$1.crt" "${@:3}"; }
        request root -x509 -out root.crt
        issue intermediate root -extfile <(echo "$1")
        echo "$2" >own; issue db.test intermediate ${2:+-extfile own}"#;
    let words = ["-c", script, "bash", of_intermediate, of_server.unwrap_or_default()];
    let made = Command::new("bash").args(words).current_dir(&folder).output().unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    let [own, chain] = ["db.test.crt", "intermediate.crt"]
        .map(|name| certificates(&folder.path().join(name)).unwrap());
    let trust = Trust::read(Some(&folder.path().join("root.crt"))).ok();
    assert!(trust.is_some());
    let verifier = Verifier { trust, algorithms: provider().signature_verification_algorithms };
    verifier
        .verify_server_cert(&own[0], &chain, &"db.test".try_into().unwrap(), &[], UnixTime::now())
        .is_ok()
}

#[test]
#[ignore = "needs bash and openssl"]
fn an_authority_s_restrictions_hold_for_certificates_of_either_version() {
    let authority = "basicConstraints=critical,CA:true";
    for of_server in [None, Some("basicConstraints=CA:false")] {
        assert!(accepts(authority, of_server));
        assert!(!accepts("basicConstraints=CA:false", of_server));
        for restriction in
            ["nameConstraints=critical,permitted;DNS:other.test", "extendedKeyUsage=clientAuth"]
        {
            assert!(!accepts(&format!("{authority}\n{restriction}"), of_server), "{restriction}");
        }
    }
    assert!(!accepts(authority, Some("subjectAltName=DNS:other.test")));
}

//! Reads from one certificate what rustls does not. Chains are left to rustls alone.

use rustls::pki_types::{ServerName, SignatureVerificationAlgorithm, UnixTime};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{NameConstraints, SubjectAltName};
use x509_cert::{Certificate, Version};

type Algorithms<'a> = &'a [&'static dyn SignatureVerificationAlgorithm];

pub fn version_1(der: &[u8]) -> Option<Certificate> {
    Certificate::from_der(der).ok().filter(|own| own.tbs_certificate.version == Version::V1)
}

pub fn is_in_date(own: &Certificate, now: UnixTime) -> bool {
    let validity = own.tbs_certificate.validity;
    let [from, until] =
        [validity.not_before, validity.not_after].map(|time| time.to_unix_duration());
    (from.as_secs()..=until.as_secs()).contains(&now.as_secs())
}

/// For the handshake of a certificate that rustls cannot read.
pub fn has_signed(
    signer: &Certificate,
    message: &[u8],
    signature: &[u8],
    algorithms: Algorithms,
) -> bool {
    let key = &signer.tbs_certificate.subject_public_key_info;
    let kind = key.algorithm.to_der().unwrap_or_default();
    algorithms.iter().filter(|it| kind.ends_with(&it.public_key_alg_id())).any(|algorithm| {
        algorithm.verify_signature(key.subject_public_key.raw_bytes(), message, signature).is_ok()
    })
}

/// Whether this authority may issue only some names. One that cannot be read is taken to be so.
pub fn is_constrained(authority: &[u8]) -> bool {
    let constraints = Certificate::from_der(authority)
        .and_then(|own| own.tbs_certificate.get::<NameConstraints>());
    !matches!(constraints, Ok(None))
}

/// As in psql, the common name counts if the certificate has no other name of the host's kind.
pub fn has_common_name(own: &Certificate, host: &ServerName) -> bool {
    let own = &own.tbs_certificate;
    let is_of_its_kind = |name: &GeneralName| match host {
        ServerName::IpAddress(_) => matches!(name, GeneralName::IpAddress(_)),
        _ => matches!(name, GeneralName::DnsName(_)),
    };
    let has_no_other = (own.get::<SubjectAltName>())
        .is_ok_and(|names| names.is_none_or(|(_, names)| !names.0.iter().any(is_of_its_kind)));
    let mut parts = own.subject.0.iter().flat_map(|part| part.0.iter());
    let name =
        parts.find(|part| part.oid == COMMON_NAME).map_or(&[][..], |part| part.value.value());
    let (is_address, host) = (matches!(host, ServerName::IpAddress(_)), host.to_str());
    let is_named = match (name.strip_prefix(b"*."), host.split_once('.')) {
        (Some(domain), Some((_, own))) if !is_address => {
            domain.eq_ignore_ascii_case(own.as_bytes())
        }
        _ => name.eq_ignore_ascii_case(host.as_bytes()),
    };
    has_no_other && is_named
}

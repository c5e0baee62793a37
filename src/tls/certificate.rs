//! What OpenSSL accepts of a certificate and rustls does not: version 1, which PostgreSQL's manual
//! makes, and a host that is named only as the common name.

use rustls::pki_types::{ServerName, SignatureVerificationAlgorithm, UnixTime};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::oid::db::rfc5280::ID_KP_SERVER_AUTH;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints, SubjectAltName,
};
use x509_cert::{Certificate, Version};

type Algorithms<'a> = &'a [&'static dyn SignatureVerificationAlgorithm];

const MOST_INTERMEDIATES: u8 = 6;

pub fn version_1(der: &[u8]) -> Option<Certificate> {
    Certificate::from_der(der).ok().filter(|own| own.tbs_certificate.version == Version::V1)
}

pub fn is_in_date(own: &Certificate, now: UnixTime) -> bool {
    let validity = own.tbs_certificate.validity;
    let [from, until] =
        [validity.not_before, validity.not_after].map(|time| time.to_unix_duration());
    (from.as_secs()..=until.as_secs()).contains(&now.as_secs())
}

/// Whether a chain of authorities leads from `own` to one of the `roots`, and all of it is in date.
pub fn is_issued(
    own: &Certificate,
    [roots, intermediates]: [&[Certificate]; 2],
    algorithms: Algorithms,
    now: UnixTime,
) -> bool {
    let mut last = own;
    for below in 0..=MOST_INTERMEDIATES {
        let issued_last = |issuer: &Certificate, is_root: bool| {
            issuer.tbs_certificate.subject == last.tbs_certificate.issuer
                && is_in_date(issuer, now)
                && may_issue(issuer, below, is_root)
                && has_signed_certificate(issuer, last, algorithms)
        };
        if roots.iter().any(|root| issued_last(root, true)) {
            return is_in_date(own, now);
        }
        match intermediates.iter().find(|issuer| issued_last(issuer, false)) {
            Some(issuer) => last = issuer,
            None => break,
        }
    }
    false
}

/// An authority with a restriction that is not checked here issues nothing.
fn may_issue(issuer: &Certificate, intermediates_below: u8, is_root: bool) -> bool {
    let own = &issuer.tbs_certificate;
    let is_authority = match own.get::<BasicConstraints>() {
        Ok(Some((_, BasicConstraints { ca, path_len_constraint }))) => {
            ca && path_len_constraint.is_none_or(|most| intermediates_below <= most)
        }
        _ => is_root && own.version == Version::V1,
    };
    let signs =
        own.get::<KeyUsage>().is_ok_and(|usage| usage.is_none_or(|(_, it)| it.key_cert_sign()));
    let is_unrestricted = own.extensions.iter().flatten().all(|extension| {
        [BasicConstraints::OID, KeyUsage::OID, ExtendedKeyUsage::OID].contains(&extension.extn_id)
            || (!extension.critical && extension.extn_id != NameConstraints::OID)
    });
    let is_for_servers = (own.get::<ExtendedKeyUsage>())
        .is_ok_and(|uses| uses.is_none_or(|(_, uses)| uses.0.contains(&ID_KP_SERVER_AUTH)));
    is_authority && signs && is_for_servers && is_unrestricted
}

fn has_signed_certificate(issuer: &Certificate, own: &Certificate, algorithms: Algorithms) -> bool {
    let (Ok(kind), Ok(signed)) = (own.signature_algorithm.to_der(), own.tbs_certificate.to_der())
    else {
        return false;
    };
    let fitting = algorithms.iter().copied().filter(|it| kind.ends_with(&it.signature_alg_id()));
    has_signed(issuer, &signed, own.signature.raw_bytes(), &Vec::from_iter(fitting))
}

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

/// Whether an authority above `own` may issue only some names. Nothing checks a common name against those.
pub fn is_constrained(own: &Certificate, [roots, intermediates]: [&[Certificate]; 2]) -> bool {
    let is_above = |root: &&Certificate| {
        let mut issued = intermediates.iter().chain([own]);
        issued.any(|issued| issued.tbs_certificate.issuer == root.tbs_certificate.subject)
    };
    let authorities = roots.iter().filter(is_above).chain(intermediates);
    let mut extensions = authorities.flat_map(|it| it.tbs_certificate.extensions.iter().flatten());
    extensions.any(|extension| extension.extn_id == NameConstraints::OID)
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

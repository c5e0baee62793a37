//! The client side of every TLS connection, and whom it trusts.

mod certificate;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, OtherError, RootCertStore,
    SignatureScheme,
};
use x509_cert::Certificate;
use x509_cert::der::{Decode, Encode};

#[allow(
    deprecated,
    reason = "it lacks post-quantum key exchange, but the other provider takes minutes to build"
)]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let certificates = CertificateDer::pem_file_iter(file).and_then(Iterator::collect);
    let certificates: Vec<_> =
        certificates.with_context(|| format!("cannot read {}", file.display()))?;
    ensure!(!certificates.is_empty(), "{} holds no certificate in PEM", file.display());
    Ok(certificates)
}

pub fn client(trust: Option<Trust>) -> Result<ClientConfig> {
    let builder =
        ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
    let algorithms = provider().signature_verification_algorithms;
    let verifier = Arc::new(Verifier { trust, algorithms });
    Ok(builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth())
}

/// Has the client show this certificate to a server that asks for one.
pub fn identify(client: &mut ClientConfig, certificate: &Path, key: &Path) -> Result<()> {
    let trouble = || format!("cannot read an unencrypted PEM key from {}", key.display());
    let private = PrivateKeyDer::from_pem_file(key).with_context(trouble)?;
    let private = provider().key_provider.load_private_key(private).with_context(trouble)?;
    let own = CertifiedKey::new(certificates(certificate)?, private);
    client.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(own));
    Ok(())
}

#[derive(Debug)]
pub struct Trust {
    certificates: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    pub checks_name: bool,
}

impl Trust {
    /// The certificates in a PEM file, or else those that the system trusts.
    pub fn read(file: Option<&Path>) -> Result<Trust> {
        let of_system = || Ok(rustls_native_certs::load_native_certs().certs);
        let (certificates, mut roots) =
            (file.map_or_else(of_system, certificates)?, RootCertStore::empty());
        roots.add_parsable_certificates(certificates.clone());
        Ok(Trust { certificates, roots, checks_name: true })
    }
}

/// With no trust, the line is encrypted and the server is taken at its word, as `require` means.
#[derive(Debug)]
struct Verifier {
    trust: Option<Trust>,
    algorithms: WebPkiSupportedAlgorithms,
}

/// The server with this name has a certificate of X.509 version 1, which rustls cannot verify.
#[derive(Debug)]
pub struct Version1(ServerName<'static>);

impl fmt::Display for Version1 {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if matches!(self.0, ServerName::IpAddress(_)) { "IP" } else { "DNS" };
        write!(
            out,
            "the server's certificate is of X.509 version 1, which samekey cannot verify. Give the server one of \
             version 3. In bash, this makes one for the same key: `openssl req -new -key server.key -subj /CN={host:.64} | openssl x509 -req -days 365 \
             -extfile <(echo subjectAltName={kind}:{host}) -CA root.crt -CAkey root.key -CAcreateserial -out new.crt`. \
             For a self-signed certificate, put `-signkey server.key` in place of the three -CA options",
            host = self.0.to_str()
        )
    }
}

impl std::error::Error for Version1 {}

type Checked<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Checked<ServerCertVerified> {
        let Some(trust) = &self.trust else { return Ok(ServerCertVerified::assertion()) };
        if certificate::version_1(own).is_some() {
            return Err(rustls::Error::Other(OtherError(Arc::new(Version1(name.to_owned())))));
        }
        let parsed = Certificate::from_der(own).ok();
        let is_issued_under = |roots: &RootCertStore| match &parsed {
            // A self-signed certificate is its own root, which rustls does not allow for.
            Some(parsed) if trust.certificates.contains(own) => {
                certificate::is_in_date(parsed, now)
                    .then_some(())
                    .ok_or(CertificateError::Expired.into())
            }
            _ => {
                let algorithms = self.algorithms.all;
                verify_server_cert_signed_by_trust_anchor(
                    &own.try_into()?,
                    roots,
                    chain,
                    now,
                    algorithms,
                )
            }
        };
        is_issued_under(&trust.roots)?;
        // Nothing checks a common name against an authority's constraints, so it counts only if there are none.
        let has_common_name = || {
            let mut unconstrained = trust.roots.clone();
            unconstrained.roots.retain(|root| root.name_constraints.is_none());
            parsed.as_ref().is_some_and(|parsed| certificate::has_common_name(parsed, name))
                && !chain.iter().any(|authority| certificate::is_constrained(authority))
                && is_issued_under(&unconstrained).is_ok()
        };
        if trust.checks_name {
            let named = own.try_into().and_then(|own| verify_server_name(&own, name));
            named.or_else(|error| has_common_name().then_some(()).ok_or(error))?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        let Some(old) = certificate::version_1(own) else {
            return crypto::verify_tls12_signature(message, own, signed, &self.algorithms);
        };
        let mut schemes =
            self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let holds =
            schemes.any(|(_, all)| certificate::has_signed(&old, message, signed.signature(), all));
        holds.then(HandshakeSignatureValid::assertion).ok_or(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        let Some(old) = certificate::version_1(own) else {
            return crypto::verify_tls13_signature(message, own, signed, &self.algorithms);
        };
        let key = old.tbs_certificate.subject_public_key_info.to_der();
        let key = key.map_err(|_| CertificateError::BadEncoding)?;
        crypto::verify_tls13_signature_with_raw_key(message, &key.into(), signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

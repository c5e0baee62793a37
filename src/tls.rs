//! The client side of every TLS connection, and whom it trusts.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};

#[allow(
    deprecated,
    reason = "it lacks post-quantum key exchange, but the other provider takes minutes to build"
)]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// The certificates in a PEM file, or else those that the system trusts.
fn roots(file: Option<&Path>) -> Result<Vec<CertificateDer<'static>>> {
    let Some(file) = file else { return Ok(rustls_native_certs::load_native_certs().certs) };
    let certificates = CertificateDer::pem_file_iter(file).and_then(Iterator::collect);
    certificates.with_context(|| format!("cannot read {}", file.display()))
}

pub fn client(trust: Option<Trust>) -> Result<ClientConfig> {
    let builder =
        ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
    let verifier = Arc::new(Verifier { trust, provider: provider() });
    Ok(builder.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth())
}

#[derive(Debug)]
pub struct Trust {
    certificates: Vec<CertificateDer<'static>>,
    chains: Arc<WebPkiServerVerifier>,
}

impl Trust {
    pub fn read(file: Option<&Path>) -> Result<Trust> {
        let certificates = roots(file)?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.clone());
        Ok(Trust {
            certificates,
            chains: WebPkiServerVerifier::builder_with_provider(roots.into(), provider())
                .build()?,
        })
    }
}

/// With no trust, the line is encrypted and the server is taken at its word, as `require` means.
#[derive(Debug)]
struct Verifier {
    trust: Option<Trust>,
    provider: Arc<CryptoProvider>,
}

type Checked<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        chain: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Checked<ServerCertVerified> {
        let Some(trust) = &self.trust else { return Ok(ServerCertVerified::assertion()) };
        match trust.chains.verify_server_cert(own, chain, name, ocsp, now) {
            // A self-signed certificate is its own root, which the chain's checks do not allow for.
            Err(error) if trust.certificates.contains(own) && !is_out_of_date(&error) => {
                verify_name(own, name).map(|()| ServerCertVerified::assertion())
            }
            verified => verified,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        crypto::verify_tls12_signature(
            message,
            own,
            signed,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        crypto::verify_tls13_signature(
            message,
            own,
            signed,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

fn is_out_of_date(error: &rustls::Error) -> bool {
    use CertificateError::{ExpiredContext, NotValidYetContext};
    matches!(
        error,
        rustls::Error::InvalidCertificate(ExpiredContext { .. } | NotValidYetContext { .. })
    )
}

/// As in curl and psql, the common name counts if the certificate has no other names.
fn verify_name(own: &CertificateDer, name: &ServerName) -> Checked<()> {
    const COMMON_NAME: [u8; 5] = [6, 3, 85, 4, 3];
    let host = name.to_str();
    // In DER: the identifier, a tag, a length, and the text.
    let is_host = |bytes: &[u8]| {
        bytes.starts_with(&COMMON_NAME)
            && usize::from(bytes[6]) == host.len()
            && bytes[7..].eq_ignore_ascii_case(host.as_bytes())
    };
    match rustls::client::verify_server_name(&own.try_into()?, name) {
        Err(rustls::Error::InvalidCertificate(CertificateError::NotValidForNameContext {
            presented,
            ..
        })) if presented.is_empty() && own.windows(7 + host.len()).any(is_host) => Ok(()),
        verified => verified,
    }
}

//! Connects to PostgreSQL by the URL's parameters and the usual variables, as `psql` would.

use std::env;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use postgres::config::SslMode;
use postgres::{Client, Config};
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

const CONNECTS_WITHIN: Duration = Duration::from_secs(30);

pub fn connect(url: &str) -> Result<Client> {
    // The driver knows neither the modes that verify, nor `sslrootcert`.
    let (base, query) = url.split_once('?').unwrap_or((url, ""));
    let (own, rest): (Vec<_>, Vec<_>) = query
        .split('&')
        .partition(|pair| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert="));
    let setting = |name: &str| {
        let given = own.iter().find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        given.map(String::from).or_else(|| env::var(format!("PG{}", name.to_uppercase())).ok())
    };
    let mut config: Config = format!("{base}?{}", rest.join("&")).trim_end_matches('?').parse()?;
    if let (None, Ok(password)) = (config.get_password(), env::var("PGPASSWORD")) {
        config.password(password);
    }
    if let (None, Ok(user)) = (config.get_user(), env::var("PGUSER")) {
        config.user(&user);
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECTS_WITHIN);
    }
    let roots = setting("sslrootcert");
    let (mode, verifies) = match setting("sslmode").as_deref() {
        Some("disable") => (SslMode::Disable, false),
        None | Some("allow" | "prefer") => (SslMode::Prefer, roots.is_some()),
        Some("require") => (SslMode::Require, roots.is_some()),
        Some("verify-ca" | "verify-full") => (SslMode::Require, true),
        Some(other) => {
            bail!("sslmode {other:?} is none of disable, prefer, require and verify-full")
        }
    };
    let provider = crate::tls::provider();
    let trust = verifies.then(|| Trust::read(roots.as_deref(), &provider)).transpose()?;
    let tls = ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?;
    let tls = tls
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier { trust, provider }))
        .with_no_client_auth();
    Ok(config.ssl_mode(mode).connect(MakeRustlsConnect::new(tls))?)
}

#[derive(Debug)]
struct Trust {
    certificates: Vec<CertificateDer<'static>>,
    chains: Arc<WebPkiServerVerifier>,
}

impl Trust {
    fn read(file: Option<&str>, provider: &Arc<CryptoProvider>) -> Result<Trust> {
        let certificates = crate::tls::roots(file.filter(|file| *file != "system").map(Path::new))?;
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.clone());
        Ok(Trust {
            certificates,
            chains: WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone())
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
        match &self.trust {
            // A self-signed certificate is its own root, and has no chain to check.
            Some(trust) if trust.certificates.contains(own) => {
                rustls::client::verify_server_name(&own.try_into()?, name)
                    .map(|()| ServerCertVerified::assertion())
            }
            Some(trust) => trust.chains.verify_server_cert(own, chain, name, ocsp, now),
            None => Ok(ServerCertVerified::assertion()),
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

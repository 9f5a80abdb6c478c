//! The certificates and the cryptography for HTTPS.
//!
//! rustls picks a process's default provider from its `ring` and `aws-lc-rs` features, and panics
//! if both are on. Cargo merges features across a build, so turning on either would break users who
//! have the other. graviola needs neither, and is given to our own connections only.

use std::sync::{Arc, LazyLock};

use rustls::crypto::CryptoProvider;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

/// The system's roots, which include a company's own; Mozilla's on a system that has none.
static ROOTS: LazyLock<RootCerts> = LazyLock::new(|| {
    let system = rustls_native_certs::load_native_certs().certs;
    if system.is_empty() {
        return RootCerts::WebPki;
    }
    system.iter().map(|der| Certificate::from_der(der).to_owned()).into()
});

/// Prefers a provider that the user's code has installed. `None` if no provider can run here.
pub(super) fn config() -> Option<TlsConfig> {
    let provider = CryptoProvider::get_default().cloned().or_else(|| built_in().map(Arc::new))?;
    let config = TlsConfig::builder().root_certs(ROOTS.clone());
    Some(config.unversioned_rustls_crypto_provider(provider).build())
}

#[cfg(feature = "aws-lc")]
fn built_in() -> Option<CryptoProvider> {
    Some(rustls::crypto::aws_lc_rs::default_provider())
}

/// graviola panics on a processor without these instructions, which its README lists.
#[cfg(not(feature = "aws-lc"))]
fn built_in() -> Option<CryptoProvider> {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        let has_arithmetic = has!("adx") && has!("bmi1") && has!("bmi2");
        if has_arithmetic && has!("avx") && has!("avx2") && has!("aes") && has!("pclmulqdq") {
            return Some(rustls_graviola::default_provider());
        }
    }
    #[cfg(target_arch = "aarch64")]
    {
        use std::arch::is_aarch64_feature_detected as has;
        if has!("neon") && has!("aes") && has!("pmull") && has!("sha2") {
            return Some(rustls_graviola::default_provider());
        }
    }
    None
}

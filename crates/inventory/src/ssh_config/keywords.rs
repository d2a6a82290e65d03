//! The keywords that some build of OpenSSH accepts, so that a typo can be told from them.

use std::collections::HashMap;
use std::sync::LazyLock;

/// These decide which machine is reached, how, and as whom.
const ROUTING: &str = "Host Match Include HostName Port User ProxyJump ProxyCommand";

const OTHERS: &str = "
    AddKeysToAgent AddressFamily BatchMode BindAddress BindInterface CanonicalDomains
    CanonicalizeFallbackLocal CanonicalizeHostname CanonicalizeMaxDots CanonicalizePermittedCNAMEs
    CASignatureAlgorithms CertificateFile ChannelTimeout CheckHostIP Ciphers ClearAllForwardings
    Compression ConnectionAttempts ConnectTimeout ControlMaster ControlPath ControlPersist
    DynamicForward EnableEscapeCommandline EnableSSHKeysign EscapeChar ExitOnForwardFailure
    FingerprintHash ForkAfterAuthentication ForwardAgent ForwardX11 ForwardX11Timeout
    ForwardX11Trusted GatewayPorts GlobalKnownHostsFile GSSAPIAuthentication GSSAPIClientIdentity
    GSSAPIDelegateCredentials GSSAPIKexAlgorithms GSSAPIKeyExchange GSSAPIRenewalForcesRekey
    GSSAPIServerIdentity GSSAPITrustDns HashKnownHosts HostbasedAcceptedAlgorithms
    HostbasedAuthentication HostKeyAlgorithms HostKeyAlias IdentitiesOnly IdentityAgent IdentityFile
    IgnoreUnknown IPQoS KbdInteractiveAuthentication KbdInteractiveDevices KexAlgorithms
    KnownHostsCommand LocalCommand LocalForward LogLevel LogVerbose MACs
    NoHostAuthenticationForLocalhost NumberOfPasswordPrompts ObscureKeystrokeTiming
    PasswordAuthentication PermitLocalCommand PermitRemoteOpen PKCS11Provider
    PreferredAuthentications ProxyUseFdpass PubkeyAcceptedAlgorithms PubkeyAuthentication
    RefuseConnection RekeyLimit RemoteCommand RemoteForward RequestTTY RequiredRSASize
    RevokedHostKeys SecurityKeyProvider SendEnv ServerAliveCountMax ServerAliveInterval SessionType
    SetEnv StdinNull StreamLocalBindMask StreamLocalBindUnlink StrictHostKeyChecking SyslogFacility
    Tag TCPKeepAlive Tunnel TunnelDevice UpdateHostKeys UserKnownHostsFile VerifyHostKeyDNS
    VersionAddendum VisualHostKey WarnWeakCrypto XAuthLocation";

/// Obsolete, or particular to one vendor.
const TOLERATED: &str = "
    AppleMultipath Cipher CompressionLevel FallBackToRsh GlobalKnownHostsFile2 Protocol
    RhostsAuthentication RhostsRSAAuthentication RSAAuthentication UseBlacklistedKeys UseKeychain
    UsePrivilegedPort UseRoaming UseRsh UserKnownHostsFile2";

const FORMER_NAMES: [(&str, &str); 8] = [
    ("challengeresponseauthentication", "KbdInteractiveAuthentication"),
    ("dsaauthentication", "PubkeyAuthentication"),
    ("hostbasedkeytypes", "HostbasedAcceptedAlgorithms"),
    ("identityfile2", "IdentityFile"),
    ("keepalive", "TCPKeepAlive"),
    ("protocolkeepalives", "ServerAliveInterval"),
    ("pubkeyacceptedkeytypes", "PubkeyAcceptedAlgorithms"),
    ("setuptimeout", "ServerAliveInterval"),
];

pub(super) fn all() -> impl Iterator<Item = &'static str> {
    [ROUTING, OTHERS, TOLERATED].into_iter().flat_map(str::split_whitespace)
}

/// The usual spelling of a known keyword.
pub(super) fn recognise(word: &str) -> Option<&'static str> {
    static KNOWN: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        let former = FORMER_NAMES.map(|(former, keyword)| (former.into(), keyword));
        all().map(|keyword| (keyword.to_ascii_lowercase(), keyword)).chain(former).collect()
    });
    KNOWN.get(&word.to_ascii_lowercase()).copied()
}

/// The routing keyword that an unknown word is all but sure to be a typo of.
pub(super) fn misspelt_routing(word: &str) -> Option<&'static str> {
    let word = word.to_ascii_lowercase();
    ROUTING.split_whitespace().find(|keyword| {
        let (keyword, allowed) =
            (keyword.to_ascii_lowercase(), if keyword.len() > 5 { 2 } else { 1 });
        word.len() <= keyword.len() + 4 && strsim::osa_distance(&word, &keyword) <= allowed
    })
}

/// Whether each line adds to the earlier ones, where otherwise the first wins.
pub(super) fn accumulates(keyword: &str) -> bool {
    matches!(
        keyword,
        "IdentityFile"
            | "CertificateFile"
            | "LocalForward"
            | "RemoteForward"
            | "DynamicForward"
            | "SendEnv"
    )
}

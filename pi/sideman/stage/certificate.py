"""Makes and keeps the certificate with which the operator's page is served over TLS."""

import socket
import ssl
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address
from pathlib import Path
from tempfile import TemporaryDirectory

from sideman.files.storage import store

LASTS = timedelta(days=825)  # The longest that iOS allows.
RENEWED_AFTER = timedelta(days=800)


def certificate_file() -> Path:
    """It holds the private key too."""
    return store.home() / store.CERTIFICATE


def tls_context(hosts: list[str]) -> ssl.SSLContext:
    """The certificate is kept when the addresses change: a browser asks again about every new one."""
    context, path = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), certificate_file()
    with suppress(OSError):  # It is missing or damaged.
        if time.time() < path.stat().st_mtime + RENEWED_AFTER.total_seconds():
            context.load_cert_chain(path, password="")
            return context
    made = _new_certificate(hosts)
    with suppress(OSError):  # With a full card it serves for tonight.
        store.write_bytes(path, made, private=True)
    with TemporaryDirectory() as folder:
        (copy := Path(folder, path.name)).write_bytes(made)
        context.load_cert_chain(copy)
    return context


def _new_certificate(hosts: list[str]) -> bytes:
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
    from cryptography.x509.oid import ExtendedKeyUsageOID

    key, since = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC) - timedelta(days=1)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Sideman")])
    local_name = f"{socket.gethostname().partition('.')[0]}.local".encode("idna").decode()
    names = [x509.DNSName(local_name), *(x509.IPAddress(IPv4Address(host)) for host in hosts)]
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), since, since + LASTS)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()) + certificate.public_bytes(Encoding.PEM)

"""Which certificates a client trusts, and why one was refused.

HTTPS and gRPC have a TLS library each, with roots of its own. Both are given the same ones from here.
"""

import os
import re
import ssl
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from arena.errors import RemediableError
from arena.games.errors import ArenaError

_PEM = re.compile(r"-----BEGIN [A-Z ]*CERTIFICATE-----[^-]+-----END [A-Z ]*CERTIFICATE-----")
_HASHED_NAME = re.compile(r"[0-9a-f]{8}\.\d+")
"""OpenSSL reads no other files in a folder of certificates."""

# OpenSSL's words for each cause, and gRPC's. The first that matches is given.
_CAUSES = {
    "has expired": "Its certificate has expired. Ask the organiser to renew it, or check this machine's clock.",
    "not yet valid": "Its certificate is not valid yet. Check this machine's clock.",
    "(hostname|address) mismatch|not in peer certificate|hostname verification": (
        "Its certificate is for another name. Use the host name that it was made for."
    ),
    "self.signed certificate|issuer certificate|verify the first certificate": (
        "Its certificate has an unknown issuer. For a private one, set ARENA_CA_FILE to the issuer's certificate."
    ),
    "certificate.verify.failed": "Its certificate cannot be verified. Show this to the organiser.",
}


def certificate_problem(failure: str) -> str | None:
    """Return the cause and the remedy, if a connection failed for the server's certificate."""
    return next((cause for words, cause in _CAUSES.items() if re.search(words, failure, re.IGNORECASE)), None)


def trusted_certificates(ca_file: str | Path | None) -> str:
    """Return, as PEM, the certificates in `ca_file`, or else the system's."""
    if not ca_file:
        return _system_certificates()
    try:
        certificates = "\n".join(_read(Path(ca_file))).replace("TRUSTED CERTIFICATE", "CERTIFICATE")
    except OSError as error:
        raise ArenaError(f"Cannot read the certificate {ca_file}: {error.strerror}.") from None
    if not _is_sound(certificates):
        raise RemediableError(
            f"{ca_file} is not a PEM certificate", remedy="Ask the organiser for the issuer's certificate."
        )
    return certificates


def tls_context(ca_file: str | Path | None) -> ssl.SSLContext:
    """Return a context that judges a server as gRPC does, on every Python.

    The default one is stricter from Python 3.13 on, and refuses an issuer made by plain `openssl req -x509`.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # What is trusted need not be a root.
    context.load_verify_locations(cadata=trusted_certificates(ca_file))
    return context


def _system_certificates() -> str:
    paths = ssl.get_default_verify_paths()
    bundle = os.environ.get(paths.openssl_cafile_env) or paths.openssl_cafile
    folders = os.environ.get(paths.openssl_capath_env) or paths.openssl_capath
    found: dict[str, None] = {}
    for path in [Path(bundle), *_hashed_files(folders)]:
        with suppress(OSError):
            # One damaged certificate would hide all that follow it.
            found |= {each: None for each in _read(path) if _is_sound(each)}
    if os.name == "nt":
        found |= dict.fromkeys(map(ssl.DER_cert_to_PEM_cert, ssl.create_default_context().get_ca_certs(True)))
    # A bare container has none, and nor has python.org's Python on macOS.
    return "\n".join(found or _PEM.findall(files("grpc._cython").joinpath("_credentials/roots.pem").read_text("utf-8")))


def _hashed_files(folders: str) -> Iterator[Path]:
    for folder in filter(None, folders.split(os.pathsep)):
        with suppress(OSError):
            yield from (path for path in sorted(Path(folder).iterdir()) if _HASHED_NAME.fullmatch(path.name))


def _read(path: Path) -> list[str]:
    return _PEM.findall(path.read_text("ascii", errors="ignore"))


@lru_cache(maxsize=1024)
def _is_sound(certificates: str) -> bool:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificates)
    except (ssl.SSLError, ValueError):
        return False
    return True

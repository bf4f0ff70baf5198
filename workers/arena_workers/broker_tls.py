"""Makes a broker's TLS verify the chain and the host name. Left to itself, Kombu does not."""

import inspect
import re
import ssl
from pathlib import Path
from typing import Any

from kombu.utils.url import parse_url

from arena.games.errors import ArenaError
from arena.protocol.certificates import trusted_certificates

_TLS_OPTION = re.compile(r"(?<=[?&])ssl_\w+=[^&;]*&?")


def with_tls(url: str, ca_file: Path | None) -> tuple[str, dict[str, Any] | None]:
    """Return the URL to give Kombu, and its TLS options."""
    if url.startswith("amqps://"):
        # Kombu fills in the host, which is then checked.
        return url, {"cert_reqs": ssl.CERT_REQUIRED, "server_hostname": None}
    if not url.startswith("rediss://"):
        return url, None
    # Any TLS option left in the URL would replace all of ours.
    return _TLS_OPTION.sub("", url).rstrip("?&"), _redis_options(url, ca_file)


def _redis_options(url: str, ca_file: Path | None) -> dict[str, Any]:
    from redis import SSLConnection  # It comes with the `scale` extra.

    try:
        given: dict[str, Any] = parse_url(url.partition(";")[0]).get("ssl", {})
    except KeyError:
        raise ArenaError("In ARENA_BROKER_URL, ssl_cert_reqs must be required, optional or none.") from None
    options: dict[str, Any] = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    if ca_file and not given.keys() & {"ssl_ca_certs", "ssl_ca_path", "ssl_ca_data"}:
        options["ssl_ca_data"] = trusted_certificates(ca_file)
    # From Python 3.13 on, the flag refuses an issuer made by plain `openssl req -x509`. redis-py 6 cannot clear it.
    if "ssl_exclude_verify_flags" in inspect.signature(SSLConnection).parameters:
        options["ssl_exclude_verify_flags"] = [ssl.VERIFY_X509_STRICT]
        options["ssl_include_verify_flags"] = [ssl.VERIFY_X509_PARTIAL_CHAIN]
    return options | given

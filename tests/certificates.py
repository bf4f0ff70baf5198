"""Certificates as an organiser makes them, with plain `openssl` commands."""

import ssl
import subprocess
from itertools import count

_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"


class Issuer:
    """A private certificate authority. It declares no key usage, which Python 3.13 and later ask for."""

    def __init__(self, folder, name="Course"):
        self._folder, self._serials, self.file = folder, count(1), folder / "ca.pem"
        self._openssl(f"req -x509 {_KEY} -keyout ca.key -out ca.pem -subj /CN={name}")

    def _openssl(self, command):
        subprocess.run(["openssl", *command.split()], cwd=self._folder, check=True, capture_output=True)

    def issue(self, names="IP:127.0.0.1", days=2):
        """Return the paths of a server's certificate and its key."""
        n = next(self._serials)
        (self._folder / f"{n}.ext").write_text(f"subjectAltName={names}")
        self._openssl(f"req {_KEY} -keyout {n}.key -out {n}.csr -subj /CN=server")
        signed = f"-CA ca.pem -CAkey ca.key -set_serial {n} -days {days} -extfile {n}.ext"
        self._openssl(f"x509 -req -in {n}.csr {signed} -out {n}.pem")
        return self._folder / f"{n}.pem", self._folder / f"{n}.key"

    def hashed_folder(self):
        """Return a folder for SSL_CERT_DIR."""
        folder = self._folder / "hashed"
        folder.mkdir(exist_ok=True)
        (folder / "ca.pem").write_bytes(self.file.read_bytes())
        self._openssl("rehash hashed")
        return folder


def make_python_strict(monkeypatch):
    """Give default TLS contexts the flags that they have from Python 3.13 on."""
    lenient = ssl.create_default_context

    def strict(*arguments, **options):
        context = lenient(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict)
    monkeypatch.setattr(ssl, "_create_default_https_context", strict)

// Which certificates a remote bot trusts, and why one was refused.
import { readFileSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import tls from "node:tls";
import { ArenaError } from "./errors.js";

const PEM = /-----BEGIN [A-Z ]*CERTIFICATE-----[^-]+-----END [A-Z ]*CERTIFICATE-----/g;
// OpenSSL reads no other files in a folder of certificates.
const HASHED_NAME = /^[0-9a-f]{8}\.\d+$/;
const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];
const SYSTEM_FOLDER = "/etc/ssl/certs";

const CAUSES = [
  [/has expired/i, "Its certificate has expired. Ask the organiser to renew it, or check this machine's clock."],
  [/not yet valid/i, "Its certificate is not valid yet. Check this machine's clock."],
  [/altnames|cert's (CN|list)/i, "Its certificate is for another name. Use the host name that it was made for."],
  [
    /self.signed certificate|issuer certificate|verify the first certificate/i,
    "Its certificate has an unknown issuer. For a private one, set ARENA_CA_FILE to the issuer's certificate.",
  ],
  [/certificate/i, "Its certificate cannot be verified. Show this to the organiser."],
];

/** Returns the cause and the remedy, if a connection failed for the server's certificate. */
export function certificateProblem(failure) {
  return CAUSES.find(([words]) => words.test(failure))?.[1];
}

/** Returns the options of TLS. As in gRPC, what is trusted need not be a root. */
export function trusting(ca) {
  return { ca, allowPartialTrustChain: true };
}

/** Returns the certificates in `caFile`, or else the system's and Node's. Node alone would ignore the system's. */
export function trustedCertificates(caFile, env) {
  if (caFile) return privateCertificates(caFile);
  const bundles = env.SSL_CERT_FILE ? [env.SSL_CERT_FILE] : SYSTEM_BUNDLES;
  const hashed = (env.SSL_CERT_DIR || SYSTEM_FOLDER).split(delimiter).flatMap((folder) => orNone(hashedFiles, folder));
  const found = [...bundles, ...hashed, env.NODE_EXTRA_CA_CERTS].flatMap((path) => orNone(read, path));
  // Later releases of Node can read the stores of macOS and Windows.
  return [...new Set([...found, ...(tls.getCACertificates?.("system") ?? []), ...tls.rootCertificates])];
}

function privateCertificates(path) {
  let certificates;
  try {
    certificates = read(path);
  } catch (error) {
    throw new ArenaError(`Cannot read the certificate ${path} (${error.code}).`);
  }
  if (certificates.length) return certificates;
  throw new ArenaError(`${path} is not a PEM certificate. Ask the organiser for the issuer's certificate.`);
}

function read(path) {
  return readFileSync(path, "latin1").match(PEM) ?? [];
}

function hashedFiles(folder) {
  const names = readdirSync(folder).filter((name) => HASHED_NAME.test(name));
  return names.map((name) => join(folder, name));
}

function orNone(list, path) {
  try {
    return list(path);
  } catch {
    return [];
  }
}

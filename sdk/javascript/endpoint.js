// Finds the server and the token to use: from options, the environment, `arena login` or the local server.
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { homedir } from "node:os";
import { join } from "node:path";
import { ArenaError } from "./errors.js";
import { reasonOf } from "./stream.js";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const SITE_MS = 10_000;
const SITE_BYTES = 65_536;

/** Returns { address, tls, token, ca }. A stored token is sent only to the server that it belongs to. */
export async function findEndpoint({ url, token, caFile }, env = process.env) {
  const home = (env.ARENA_HOME || "~/.card-arena").replace(/^~(?=$|[/\\])/, homedir);
  const login = readJson(join(home, "login.json"));
  const local = readJson(join(home, "server.json"));
  url = String(url || env.ARENA_URL || login.url || "");
  url = url.trim().replace(/\/+$/, "");
  token ??= env.ARENA_TOKEN || undefined;
  caFile ||= env.ARENA_CA_FILE;
  if (url && url === login.url) {
    token ??= login.token;
    caFile ||= login.ca_file;
  } else if (!url || url === local.web || url === local.grpc) {
    if (!local.local) {
      throw new ArenaError(`No arena is running in ${home}. Start one with \`arena up\`, or give a url and a token.`);
    }
    return { address: local.local, tls: false, token: checked(token ?? readIfPresent(join(home, "admin.token"))) };
  }
  const ca = caFile ? readCertificate(caFile) : undefined;
  return { ...(await resolve(url, ca)), token: checked(token), ca };
}

export function certificateHint(failure) {
  if (/altnames/i.test(failure)) return "Use the host name that its certificate was made for.";
  return /certificate/i.test(failure) ? "For a private certificate, set ARENA_CA_FILE." : null;
}

function readIfPresent(path) {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return undefined;
    throw new ArenaError(`Cannot read ${path} (${error.code}). Check ARENA_HOME and its permissions.`);
  }
}

function readJson(path) {
  const text = readIfPresent(path) ?? "{}";
  try {
    return { ...JSON.parse(text.trim()) };
  } catch {
    throw new ArenaError(`${path} is not JSON. Delete it, and log in or start the server again.`);
  }
}

function readCertificate(path) {
  const certificate = readIfPresent(path);
  if (certificate === undefined) throw new ArenaError(`Cannot read the certificate ${path}: there is no such file.`);
  return certificate;
}

function checked(token) {
  token = String(token ?? "").trim();
  if (/[^ -~]/.test(token)) throw new ArenaError("The token holds characters that no token has. Copy it again.");
  return token;
}

/** Returns the gRPC address that a URL stands for, and whether it wants TLS. */
async function resolve(url, ca) {
  const whole = url.includes("://") ? url : `bare://${url}`;
  const { protocol, hostname, host, port } = URL.canParse(whole) ? new URL(whole) : {};
  if (protocol === "http:" || protocol === "https:") {
    const site = await askSite(url, protocol === "https:" ? https : http, ca);
    return { address: `${hostname}:${site.port}`, tls: site.tls || protocol === "https:" };
  }
  if (port && ["bare:", "grpc:", "grpcs:"].includes(protocol)) {
    return { address: host, tls: protocol === "grpcs:" || (protocol === "bare:" && !LOOPBACK.test(hostname)) };
  }
  throw new ArenaError(
    `${JSON.stringify(url)} is not a server's address. Give its site (https://host:port), ` +
      "or its gRPC port (grpcs://host:port, or grpc://host:port without TLS).",
  );
}

async function askSite(url, client, ca) {
  try {
    const options = { ca, agent: false, signal: AbortSignal.timeout(SITE_MS) };
    const reply = await new Promise((got, failed) =>
      client.get(`${url}/api/v1/server`, options, got).on("error", failed),
    );
    let text = "";
    for await (const chunk of reply) if ((text += chunk).length > SITE_BYTES) break;
    if (reply.statusCode !== 200) throw new Error(`HTTP status ${reply.statusCode}`);
    const server = JSON.parse(text);
    const port = /:(\d+)$/.exec(server.grpc)?.[1];
    if (!port) throw new Error("it names no gRPC port");
    return { port, tls: Boolean(server.tls) };
  } catch (error) {
    const reason = reasonOf(error).slice(0, 200);
    throw new ArenaError(`No arena answered at ${url} (${reason}). ${certificateHint(reason) ?? "Check the address."}`);
  }
}

// Finds the server and the token to use: from options, the environment, `arena login` or the local server.
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { homedir } from "node:os";
import { join } from "node:path";
import { certificateProblem, trustedCertificates, trusting } from "./certificates.js";
import { ArenaError } from "./errors.js";
import { reasonOf } from "./stream.js";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const SITE_MS = 10_000;
const SITE_BYTES = 65_536;

/** Returns { address, tls, token, ca, own, contest }. A stored token is sent only to the server that it belongs to. */
export async function findEndpoint({ url, token, caFile, contest }, env = process.env) {
  const home = (env.ARENA_HOME || "~/.card-arena").replace(/^~(?=$|[/\\])/, homedir);
  const login = readJson(join(home, "login.json"));
  const local = readJson(join(home, "server.json"));
  url = String(url || env.ARENA_URL || login.url || "");
  url = url.trim().replace(/\/+$/, "");
  const [, site, inUrl] = /^(https?:.*)\/c\/([^/]+)$/.exec(url) ?? [];
  url = site ?? url;
  contest = String(contest || inUrl || env.ARENA_CONTEST || (url === login.url && login.contest) || "").trim();
  if (/[^\w.-]/.test(contest)) throw new ArenaError(`${JSON.stringify(contest)} cannot be a contest's name.`);
  const where = contest ? { contest } : {};
  token ??= env.ARENA_TOKEN || undefined;
  caFile ||= env.ARENA_CA_FILE;
  if (url && url === login.url) {
    token ??= login.token;
    caFile ||= login.ca_file;
  } else if (!url || url === local.web || url === local.grpc) {
    if (!local.local) {
      throw new ArenaError(`No arena is running in ${home}. Start one with \`arena up\`, or give a url and a token.`);
    }
    token = checked(token ?? readIfPresent(join(home, "admin.token")));
    return { address: local.local, tls: false, token, own: true, ...where };
  }
  const ca = trustedCertificates(caFile, env);
  return { ...(await resolve(url, ca)), token: checked(token), ca, ...where };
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

function checked(token) {
  token = String(token ?? "").trim();
  if (/[^ -~]/.test(token)) throw new ArenaError("The token holds characters that no token has. Copy it again.");
  return token;
}

/** Returns the gRPC address that a URL stands for, and whether it wants TLS. */
async function resolve(url, ca) {
  const { protocol, hostname, host, port } = split(url);
  if (protocol === "http:" || protocol === "https:") return announced(url, ca);
  if (port && ["bare:", "grpc:", "grpcs:"].includes(protocol)) {
    return { address: host, tls: protocol === "grpcs:" || (protocol === "bare:" && !LOOPBACK.test(hostname)) };
  }
  throw new ArenaError(
    `${JSON.stringify(url)} is not a server's address. Give its site (https://host:port), ` +
      "or its gRPC port (grpcs://host:port, or grpc://host:port without TLS).",
  );
}

function split(url) {
  const whole = url.includes("://") ? url : `bare://${url}`;
  return URL.canParse(whole) ? new URL(whole) : {};
}

/** Returns the gRPC address that a site names, and whether it wants TLS. */
async function announced(url, ca) {
  const site = split(url);
  const secure = site.protocol === "https:";
  const { port, tls, grpcUrl } = await askSite(url, secure ? https : http, ca);
  if (!grpcUrl) return { address: `${site.hostname}:${port}`, tls: tls || secure };
  const named = split(grpcUrl);
  const refusal = (cause) => new ArenaError(`${url} names ${grpcUrl} for gRPC, which ${cause}. Tell its organiser.`);
  if (!named.port || !["grpc:", "grpcs:"].includes(named.protocol)) throw refusal("is no address");
  if (secure && named.protocol === "grpc:" && !LOOPBACK.test(named.hostname)) {
    throw refusal("would send your token without TLS");
  }
  return { address: named.host, tls: named.protocol === "grpcs:" };
}

async function askSite(url, client, ca) {
  try {
    const options = { ...trusting(ca), agent: false, signal: AbortSignal.timeout(SITE_MS) };
    const reply = await new Promise((got, failed) =>
      client.get(`${url}/api/v1/server`, options, got).on("error", failed),
    );
    let text = "";
    for await (const chunk of reply.setEncoding("utf8")) if ((text += chunk).length > SITE_BYTES) break;
    if (reply.statusCode !== 200) throw ownRefusal(reply, text) ?? new Error(`HTTP status ${reply.statusCode}`);
    const server = JSON.parse(text);
    const port = /:(\d+)$/.exec(server.grpc)?.[1];
    if (!port) throw new Error("it names no gRPC port");
    return { port, tls: Boolean(server.tls), grpcUrl: String(server.grpc_url ?? "") };
  } catch (error) {
    if (error instanceof ArenaError) throw error;
    const reason = reasonOf(error).slice(0, 200);
    const advice = certificateProblem(reason) ?? "Check the address, or ask the organiser whether it is down.";
    throw new ArenaError(`No arena answered at ${url} (${reason}). ${advice}`);
  }
}

/** Returns the arena's own words, if it replies that it cannot serve for now. */
function ownRefusal({ statusCode }, text) {
  try {
    const { error } = JSON.parse(text);
    return statusCode === 503 && error ? new ArenaError(String(error)) : null;
  } catch {
    return null; // A proxy's page.
  }
}

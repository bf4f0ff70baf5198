import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { findEndpoint } from "../../../sdk/javascript/endpoint.js";
import { connect } from "../../../sdk/javascript/index.js";

const LOCAL = { "server.json": '{"web": "http://arena.test:1", "local": "127.0.0.1:3"}', "admin.token": "admin\n" };
const LOGIN = { "login.json": '{"url": "grpcs://arena.test:2", "token": "mine"}' };

function home(context, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "arena-home-"));
  context.after(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return { ARENA_HOME: folder };
}

async function site(context, status, body) {
  const server = createServer((_, reply) => reply.writeHead(status).end(body)).listen(0, "127.0.0.1");
  context.after(() => server.close());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

async function found(options, env) {
  const { address, tls, token } = await findEndpoint(options, env);
  return [address, tls, token];
}

test("options come before the environment, a login and the local server, in that order", async (context) => {
  const env = { ...home(context, { ...LOCAL, ...LOGIN }), ARENA_URL: "grpc://env.test:4/", ARENA_TOKEN: "env" };
  assert.deepEqual(await found({ url: "grpc://own.test:5", token: " own\n" }, env), ["own.test:5", false, "own"]);
  assert.deepEqual(await found({}, env), ["env.test:4", false, "env"]);
  assert.deepEqual(await found({}, { ARENA_HOME: env.ARENA_HOME }), ["arena.test:2", true, "mine"]);
  assert.deepEqual(await found({}, home(context, LOCAL)), ["127.0.0.1:3", false, "admin"]);
});

test("a stored token is not sent to another server", async (context) => {
  const env = home(context, { ...LOCAL, ...LOGIN });
  assert.deepEqual(await found({ url: "grpcs://other.test:2" }, env), ["other.test:2", true, ""]);
});

test("a bare address has TLS unless it is this machine's", async (context) => {
  const env = home(context);
  const urls = { "arena.test:443": true, "127.0.0.1.test:1": true, "localhost:1": false, "[::1]:1": false };
  for (const [url, tls] of Object.entries(urls)) assert.deepEqual(await found({ url }, env), [url, tls, ""]);
});

test("a site names the gRPC port, but cannot send the token to another host", async (context) => {
  const url = await site(context, 200, '{"grpc": "elsewhere.test:9", "tls": true}');
  assert.deepEqual(await found({ url }, home(context)), ["127.0.0.1:9", true, ""]);
});

test("each way of missing the server has a message of its own", async (context) => {
  const env = home(context);
  const cases = [
    [{}, /No arena is running in/],
    [{ url: "arena.test" }, /is not a server's address/],
    [{ url: "grpc://arena.test:99999" }, /is not a server's address/],
    [{ url: "arena.test:1", token: "“quoted”" }, /Copy it again/],
    [{ url: "arena.test:1", caFile: join(env.ARENA_HOME, "no.pem") }, /Cannot read the certificate/],
    [{ url: await site(context, 404, "") }, /No arena answered .*HTTP status 404/],
    [{ url: await site(context, 200, "<html>") }, /No arena answered .*Check the address/],
  ];
  for (const [options, message] of cases)
    await assert.rejects(findEndpoint(options, env), { name: "ArenaError", message });
  await assert.rejects(findEndpoint({}, home(context, { "login.json": "{" })), /login.json is not JSON/);
});

test("connect names what is wrong with its options", async (context) => {
  process.env = home(context);
  const bot = { act: (turn) => turn.legal[0] };
  await assert.rejects(connect(bot, { nmae: "x" }), /no option nmae/);
  await assert.rejects(connect(bot, "x"), /a bot and its options/);
  await assert.rejects(connect(bot), /Give the bot a name/);
  await assert.rejects(connect(bot, { practice: 5 }), /practice must be true/);
  await assert.rejects(connect(bot, { practice: { deals: 1.5 } }), /deals must be a whole number/);
});

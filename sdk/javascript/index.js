// Card Arena's SDK. index.d.ts describes it.
import { connect as connectHttp2 } from "node:http2";
import { createConnection } from "node:net";
import { ArenaError } from "./errors.js";
import { Session } from "./session.js";
import { SETTINGS, StreamError, converse } from "./stream.js";

export { ArenaError };

export function params(defaults = {}) {
  const given = JSON.parse(process.env.ARENA_PARAMS || "{}");
  const known = Object.keys(defaults);
  const stray = known.length ? Object.keys(given).find((name) => !known.includes(name)) : undefined;
  if (stray) throw new ArenaError(`Unknown parameter '${stray}'. This bot has: ${known.join(", ")}.`);
  return { ...defaults, ...given };
}

export async function run(bot) {
  const session = new Session(bot);
  const socket = process.env.ARENA_REFEREE?.replace(/^unix:/, "");
  if (!socket) {
    exit(
      "This is a Card Arena bot, and the arena starts it. In its folder, try:\n" +
        "  arena play GAME .\n" +
        "  arena bot submit . --wait",
    );
  }
  const options = { settings: SETTINGS, createConnection: () => createConnection({ path: socket }) };
  const hello = { ...session.wishes };
  try {
    await converse(connectHttp2("http://localhost", options), hello, (message) => session.handle(message));
  } catch (error) {
    if (!(error instanceof StreamError)) throw error;
    exit(`The stream to the referee broke: ${error.message}`);
  }
}

export async function connect(bot, options) {
  // A tournament starts hundreds of hosted bots, and they need none of this.
  const { playRemotely } = await import("./remote.js");
  return playRemotely(new Session(bot), options);
}

function exit(message) {
  console.error(message);
  process.exit(1);
}

// Plays from the author's own machine, by dialling the server.
import { connect } from "node:http2";
import { setTimeout as sleep } from "node:timers/promises";
import { certificateProblem, trusting } from "./certificates.js";
import { findEndpoint } from "./endpoint.js";
import { ArenaError } from "./errors.js";
import { wholeNumber } from "./session.js";
import { SETTINGS, Status, StreamError, converse } from "./stream.js";

const OPTIONS = ["name", "revision", "variants", "practice", "url", "token", "caFile", "contest"];
const DROPPED = [Status.UNAVAILABLE, Status.CANCELLED, Status.INTERNAL];
const LONGEST_PAUSE_MS = 3000;
const PING_MS = 5000;
const MOST_SILENT_PINGS = 3;

export async function playRemotely(session, options = {}) {
  const hello = { ...helloFor(options), ...session.wishes, pings: true };
  const [endpoint, departure] = [await findEndpoint(options), new Departure()];
  // After the first Ctrl-C nothing listens, so the second ends the process.
  const leave = () => departure.ask();
  process.once("SIGINT", leave);
  try {
    const reason = await dial(endpoint, hello, session, departure);
    console.error(reason);
    return reason;
  } finally {
    process.off("SIGINT", leave);
  }
}

/** Asks the server for no new games, on whichever stream is open. */
class Departure {
  asked = false;
  #send = null;

  ask() {
    console.error("Finishing the games in flight. Ctrl-C again stops at once; they then wait for the bot.");
    this.asked = true;
    this.#send?.({ leave: {} });
  }

  use(send) {
    this.#send = send;
    if (this.asked) send({ leave: {} });
  }
}

function helloFor(options) {
  if (typeof options !== "object" || options === null) {
    throw new ArenaError('connect takes a bot and its options, as in connect(bot, { name: "my-bot" }).');
  }
  const stranger = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (stranger) throw new ArenaError(`connect has no option ${stranger}. Its options are ${OPTIONS.join(", ")}.`);
  const { name, revision, variants, practice } = options;
  if (!name && !practice) throw new ArenaError('Give the bot a name, as in connect(bot, { name: "my-bot" }).');
  if (practice && practice !== true && typeof practice !== "object") {
    throw new ArenaError("practice must be true, or an object such as { deals: 20 }.");
  }
  return {
    bot: String(name ?? ""),
    revision: String(revision ?? ""),
    variants: [variants ?? []].flat().map(String),
    practice: practice ? { deals: wholeNumber("deals", practice.deals ?? 0) } : null,
  };
}

/** Keeps a stream open, dialling again whenever it drops. Returns the reason in the server's Goodbye. */
async function dial(endpoint, hello, session, departure) {
  const headers = endpoint.token ? { authorization: `Bearer ${endpoint.token}` } : {};
  if (endpoint.contest) headers["arena-contest"] = endpoint.contest;
  let welcomed = false;
  let pause = 0;
  let told = null;

  function handle(message) {
    if (message.ping) return { id: message.ping.id };
    if (message.welcome) {
      [welcomed, pause, told] = [true, 0, null];
      hello.resumeVersion = message.welcome.version;
      if (message.welcome.bot) console.error(`Connected as ${message.welcome.bot} v${message.welcome.version}.`);
      for (const note of message.welcome.notes) console.error(note);
    }
    return session.handle(message);
  }

  for (;;) {
    try {
      return await converse(open(endpoint), hello, handle, headers, (send) => departure.use(send));
    } catch (error) {
      if (!(error instanceof StreamError)) throw error;
      if (!welcomed || !DROPPED.includes(error.status)) throw refusal(error, endpoint);
      if (error.fromArena && error.message !== told) console.error((told = error.message));
    }
    if (departure.asked) return "The connection dropped. Any unfinished matches go on when the bot connects again.";
    if (hello.practice) throw new ArenaError("The connection dropped during practice. Run it again.");
    if (!pause) console.error("The connection dropped; dialling again.");
    pause = Math.min(pause * 2 + 100, LONGEST_PAUSE_MS);
    await sleep(pause);
  }
}

/** Returns a connection that fails if the server falls silent, which a dead network would not report. */
function open({ address, tls, ca }) {
  const connection = connect(`${tls ? "https" : "http"}://${address}`, { settings: SETTINGS, ...trusting(ca) });
  // Counted in pings, not seconds, so that the bot's own long thought is not taken for silence.
  let silent = 0;
  const timer = setInterval(() => {
    if (connection.destroyed) clearInterval(timer);
    else if (++silent > MOST_SILENT_PINGS) connection.destroy(new Error("it has been silent for too long"));
    else if (!connection.connecting) connection.ping(() => (silent = 0));
  }, PING_MS).unref();
  return connection;
}

function refusal({ status, message, fromArena }, { address, tls, own }) {
  if (fromArena && status === Status.UNIMPLEMENTED) {
    return new ArenaError("The server is older than this SDK. Use the SDK that its home page offers.");
  }
  if (fromArena) return new ArenaError(message);
  const question = own
    ? "Is `arena up` running?"
    : `Is it running, and is that its gRPC port, ${tls ? "with" : "without"} TLS?`;
  return new ArenaError(
    `The arena at ${address} is not answering (${message}). ${certificateProblem(message) ?? question}`,
  );
}

// One call of Referee.Play: gRPC over an HTTP/2 connection.
import { decode, encode } from "./codec.js";

const PROTOCOL_VERSION = 1;
const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;
// Before each message: a flag for compression, which is never asked for, and the length.
const PREFIX_BYTES = 5;

export const Status = {
  OK: 0,
  CANCELLED: 1,
  UNKNOWN: 2,
  PERMISSION_DENIED: 7,
  UNIMPLEMENTED: 12,
  INTERNAL: 13,
  UNAVAILABLE: 14,
  UNAUTHENTICATED: 16,
};

/** What gRPC makes of a reply with no status of its own, such as a proxy's. Any other is UNKNOWN. */
const HTTP_STATUSES = {
  400: Status.INTERNAL,
  401: Status.UNAUTHENTICATED,
  403: Status.PERMISSION_DENIED,
  404: Status.UNIMPLEMENTED,
  429: Status.UNAVAILABLE,
  502: Status.UNAVAILABLE,
  503: Status.UNAVAILABLE,
  504: Status.UNAVAILABLE,
};

/** Lets a whole message arrive without waiting for flow control. */
export const SETTINGS = { initialWindowSize: MAX_MESSAGE_BYTES, enablePush: false };

/** The stream ended without a Goodbye. `fromArena` says that the details are the arena's own sentences. */
export class StreamError extends Error {
  constructor(status, details, fromArena = false) {
    super(details);
    this.status = status;
    this.fromArena = fromArena;
  }
}

export function frame(body) {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(body.length, 1);
  return Buffer.concat([prefix, body]);
}

/** Yields the messages in a stream of chunks, however it is cut up. */
export async function* unframe(chunks) {
  let held = [];
  let size = 0;
  let needed = PREFIX_BYTES;
  for await (const chunk of chunks) {
    held.push(chunk);
    size += chunk.length;
    while (size >= needed) {
      const bytes = held.length > 1 ? Buffer.concat(held) : held[0];
      const length = bytes.readUInt32BE(1);
      if (bytes[0] !== 0 || length > MAX_MESSAGE_BYTES) throw new StreamError(Status.UNKNOWN, "its reply is not gRPC");
      held = [bytes];
      needed = PREFIX_BYTES + length;
      if (size < needed) break;
      yield bytes.subarray(PREFIX_BYTES, needed);
      held = size > needed ? [bytes.subarray(needed)] : [];
      size -= needed;
      needed = PREFIX_BYTES;
    }
  }
}

async function* receive(stream) {
  let ending = {};
  // A refusal before any message has its status in the headers.
  stream.on("response", (headers) => (ending = headers));
  stream.on("trailers", (trailers) => (ending = trailers));
  let failure = new StreamError(Status.UNAVAILABLE, "the connection closed");
  try {
    for await (const bytes of unframe(stream)) yield decode("PlayResponse", bytes);
  } catch (error) {
    const garbled = error instanceof StreamError || error instanceof RangeError;
    failure = new StreamError(garbled ? Status.UNKNOWN : Status.UNAVAILABLE, reasonOf(error.cause ?? error));
  }
  throw statusIn(ending) ?? failure;
}

/** Returns the failure that a reply's headers or trailers report, if any. */
function statusIn(ending) {
  const [status, http] = [Number(ending["grpc-status"]), ending[":status"] ?? 200];
  if (status) {
    // A proxy or gRPC itself may give these too.
    const ambiguous = [Status.UNAVAILABLE, Status.CANCELLED, Status.INTERNAL, Status.UNKNOWN].includes(status);
    const details = unescaped(ending["grpc-message"] ?? "the connection closed");
    return new StreamError(status, details, !ambiguous || ending["arena-refusal"] === "1");
  }
  return http === 200 ? null : new StreamError(HTTP_STATUSES[http] ?? Status.UNKNOWN, `HTTP status ${http}`);
}

/** A host with several addresses fails with an error that has only a code. */
export function reasonOf(error) {
  return error.reason || error.message || error.code;
}

function unescaped(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/**
 * Plays on `connection`, then closes it. Returns the reason in the Goodbye, or throws a StreamError.
 * `onOpen` is given a function that sends a request.
 */
export async function converse(connection, hello, handle, headers = {}, onOpen = (send) => {}) {
  // The stream fails with the same error, and `receive` reports it.
  connection.on("error", () => {});
  connection.once("connect", () => connection.destroyed || connection.setLocalWindowSize(MAX_MESSAGE_BYTES));
  try {
    const stream = connection.request({
      ":method": "POST",
      ":path": "/arena.protocol.v1.Referee/Play",
      "content-type": "application/grpc",
      te: "trailers",
      ...headers,
    });
    const send = (request) => stream.writable && stream.write(frame(encode("PlayRequest", request)));
    send({ hello: { ...hello, protocolVersion: PROTOCOL_VERSION } });
    onOpen(send);
    for await (const message of receive(stream)) {
      if (message.goodbye) return message.goodbye.reason;
      const answers = await handle(message);
      if (answers) send({ answers });
    }
  } finally {
    connection.destroy();
  }
}

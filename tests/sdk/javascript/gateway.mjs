// A proxy in front of a gRPC port. It answers each Play with the next argument: "welcome", "goodbye" or an HTTP status.
import { createServer } from "node:http2";
import { encode } from "../../../sdk/javascript/codec.js";
import { frame } from "../../../sdk/javascript/stream.js";

const MESSAGES = { welcome: { welcome: {} }, goodbye: { goodbye: { reason: "That is all." } } };
const replies = process.argv.slice(2);

const server = createServer().on("stream", (stream, headers) => {
  stream.on("error", () => {}).resume();
  const reply = headers[":path"].endsWith("/Play") ? replies.shift() : "404";
  if (reply in MESSAGES) {
    stream.respond({ ":status": 200, "content-type": "application/grpc" }, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "14" }));
    stream.end(frame(encode("PlayResponse", MESSAGES[reply])));
  } else {
    stream.respond({ ":status": Number(reply), "content-type": "text/html" });
    stream.end("<html><title>Something is wrong</title></html>");
  }
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));

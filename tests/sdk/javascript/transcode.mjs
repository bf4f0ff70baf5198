// Reads framed PlayResponses, and prints each as JSON together with its bytes encoded again.
import { decode, encode } from "../../../sdk/javascript/codec.js";
import { unframe } from "../../../sdk/javascript/stream.js";

for await (const bytes of unframe(process.stdin)) {
  const message = decode("PlayResponse", bytes);
  console.log(JSON.stringify({ message, bytes: encode("PlayResponse", message).toString("base64") }));
}

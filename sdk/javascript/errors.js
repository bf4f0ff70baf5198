/** A failure whose message gives the cause and the remedy. */
export class ArenaError extends Error {
  name = "ArenaError";

  constructor(message) {
    super(message);
    // Where in the SDK it was thrown would only bury the remedy.
    this.stack = `${this.name}: ${message}`;
  }
}

// Turns what a bot attaches to a decision into text.
const NOTE_CHARACTERS = 500;

/** Returns a note as it is sent. An object or a Map has a line for each entry, the highest first if all are numbers. */
export function noteText(note) {
  const isTable = note instanceof Map || (typeof note === "object" && note !== null && !Array.isArray(note));
  const text = isTable ? lines(note instanceof Map ? [...note] : Object.entries(note)) : String(note ?? "");
  if (text.length <= NOTE_CHARACTERS) return text;
  // One character too many is kept, so that the referee marks the cut. A character may take two units of a string.
  return [...text.slice(0, 2 * NOTE_CHARACTERS + 2)].slice(0, NOTE_CHARACTERS + 1).join("");
}

function lines(entries) {
  if (entries.every(([, value]) => typeof value === "number")) entries.sort((one, other) => other[1] - one[1]);
  const shown = (value) => (typeof value === "number" ? Number(value.toPrecision(6)) : String(value?.text ?? value));
  return entries.map(([key, value]) => `${String(key?.text ?? key)}: ${shown(value)}`).join("\n");
}

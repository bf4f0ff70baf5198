// Turns the engine's narration into nodes. Names go in as text.

import { writeCard } from "./cards.js";
import { element } from "./table.js";

/** Returns a line with its seats, written {0}, named, and its cards drawn. */
export function told(line, names) {
  return line.split(/(\{\d\}|\b[2-9TJQKA][CSHD]\b)/).map((part, index) => {
    if (index % 2 === 0) return part.replace(/\bT\b/g, "10").replace(/(?<= )-(?=\d)/g, "−");
    return part.startsWith("{") ? element("b", "", names[part[1]]) : writeCard(part);
  });
}

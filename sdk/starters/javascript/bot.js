// @ts-check
// A bot for every variant. It gives each legal action a worth, and plays the best.
// card-arena/index.d.ts says what a turn holds, and card-arena/messages.d.ts what a view does.
import { run } from "./card-arena/index.js";
import { sheepsheadWorth } from "./sheepshead.js";
import { shitheadWorth } from "./shithead.js";

/**
 * @param {import("./card-arena/index.js").Turn} turn
 * @param {import("./card-arena/index.js").Action} action
 */
function worth(turn, action) {
  if (turn.family === "sheepshead") return sheepsheadWorth(turn, action);
  if (turn.family === "shithead") return shitheadWorth(turn, action);
  return 0; // A game that the organiser has added. console.error(turn.view) shows what you know.
}

await run({
  act(turn) {
    const worths = turn.legal.map((action) => worth(turn, action));
    // To see these in replays: turn.attachNote(new Map(turn.legal.map((action, index) => [action, worths[index]])));
    return turn.legal[worths.indexOf(Math.max(...worths))];
  },
});

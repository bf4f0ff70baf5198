// @ts-check
// A bot for every variant. It gives each legal action a worth, and plays the best.
// card-arena/index.d.ts says what a turn holds, and card-arena/messages.d.ts what a view does.
import { run } from "./card-arena/index.js";
import { sheepsheadWorth } from "./sheepshead.js";
import { shitheadWorth } from "./shithead.js";

await run({
  act(turn) {
    const worths = turn.legal.map((action) =>
      turn.family === "sheepshead" ? sheepsheadWorth(turn, action) : shitheadWorth(turn, action),
    );
    // To see these in replays: turn.attachNote(new Map(turn.legal.map((action, index) => [action, worths[index]])));
    return turn.legal[worths.indexOf(Math.max(...worths))];
  },
});

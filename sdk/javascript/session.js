// Answers the referee's messages on behalf of a bot.
import { setImmediate } from "node:timers/promises";
import { inspect } from "node:util";
import { ArenaError } from "./errors.js";
import { Rng } from "./rng.js";

const NO_CHOICE = 2 ** 32 - 1;
const NOTE_CHARACTERS = 500;
const MOST_TRACES = 3;
const LONGEST_RUN_MS = 200;

/** Returns which of a variant's `rules` is set, if this SDK knows it, with its family and its options. */
function gameOf(variant) {
  const [field, rules] = Object.entries(variant).find(([, value]) => value && typeof value === "object") ?? [];
  return field === "plain"
    ? { field, family: rules.family, rules: JSON.parse(rules.options) }
    : { field, family: field, rules };
}

const plainView = ({ data, packed }) => (data ? JSON.parse(data) : packed);

class Turn {
  #memories;
  #rng;
  #id;
  #notes;
  #text;

  constructor(turn, { variant, clock, turns }, { field, family, rules }, memories, notes) {
    this.family = family;
    this.variant = variant;
    this.rules = rules;
    this.game = turn.game;
    this.seat = turn.seat;
    this.seed = turn.seed;
    this.view = turn.plain ? plainView(turn.plain) : turn[field];
    this.events = turn.events;
    // A copy, so that a bot may sort or shorten it.
    this.legal = turn.legal.slice();
    this.seconds = clock.allowanceSeconds / turns.length;
    this.bankSeconds = clock.bankSeconds;
    this.#memories = memories;
    this.#id = turn.id;
    this.#notes = notes;
    this.#text = turn.text;
  }

  get text() {
    if (this.#text) return this.#text;
    throw new ArenaError("The arena sends turn.text only to a bot that has wantsText: true.");
  }

  get memory() {
    if (!this.#memories.has(this.game)) this.#memories.set(this.game, {});
    return this.#memories.get(this.game);
  }

  get rng() {
    return (this.#rng ??= new Rng(this.seed));
  }

  attachNote(note) {
    this.#notes.set(this.#id, noteText(note));
  }
}

class Crash {
  constructor(error) {
    this.summary = error instanceof Error ? `${error.name}: ${error.message}` : `it threw ${shown(error)}`;
  }
}

export class Session {
  #bot;
  #memories = new Map();
  #last = null;
  #concurrency;
  #traces = 0;
  #unknownSpecs = new Set();

  constructor(bot) {
    if (typeof bot?.act !== "function" && typeof bot?.actMany !== "function") {
      throw new ArenaError(
        "A bot is an object with act(turn) or actMany(turns), such as { act: (turn) => turn.legal[0] } or new MyBot().",
      );
    }
    this.#bot = bot;
    this.#concurrency = Math.max(wholeNumber("concurrency", bot.concurrency ?? 1), 1);
    /** The fields of its Hello that say how it wants its turns. */
    this.wishes = { maxTurns: wholeNumber("maxTurns", bot.maxTurns ?? 0), text: Boolean(bot.wantsText) };
  }

  /** Takes a PlayResponse, and returns the Answers that it calls for, or null. */
  async handle({ turns, results, strike }) {
    if (turns) {
      // After a dropped stream the same turns come again, and memory must not see them twice.
      if (this.#last?.id !== turns.id) this.#last = await this.#answer(turns);
      return this.#last;
    }
    if (results) await this.#report(results);
    if (strike) console.error(`Strike: ${strike.cause}`);
    return null;
  }

  async #answer(message) {
    const game = gameOf(message.variant);
    const mismatch = game.field ? "" : this.#unknownFamily(message.variant);
    const notes = new Map();
    const turns = message.turns.map((turn) => new Turn(turn, message, game, this.#memories, notes));
    const decided = await (this.#bot.actMany ? this.#decideTogether(turns) : this.#decideEach(turns));
    const answers = { id: message.id, choices: [], crashedTurns: [], note: "" };
    for (const [index, { id, legal }] of message.turns.entries()) {
      const answer = decided[index];
      const choice = choiceIndex(legal, answer);
      if (answer instanceof Crash) {
        answers.crashedTurns.push(id);
        answers.note = answer.summary;
      } else if (choice < 0) {
        const texts = legal.map((action) => action.text).join(", ");
        answers.note ||= `it returned ${shown(answer)}, but the legal actions were ${texts}`;
      }
      answers.choices.push(choice < 0 ? NO_CHOICE : choice);
    }
    if (notes.size) answers.turnNotes = message.turns.map(({ id }) => notes.get(id) ?? "");
    if (answers.note && mismatch) answers.note = `${mismatch} ${answers.note}`;
    answers.note = answers.note.slice(0, NOTE_CHARACTERS);
    return answers;
  }

  /** Warns once. The bot is still asked, with no view, since it has the legal actions. */
  #unknownFamily({ spec }) {
    const warning =
      `The server's rules are newer than this SDK, which does not know ${spec}. ` +
      "Use the SDK that the server's home page offers.";
    if (!this.#unknownSpecs.has(spec)) console.error(warning);
    this.#unknownSpecs.add(spec);
    return warning;
  }

  /** An exception costs only the match of the turn that was being decided. */
  async #decideEach(turns) {
    const decided = Array(turns.length);
    const waiting = turns.entries();
    const lanes = Array.from({ length: Math.min(this.#concurrency, turns.length) }, () => this.#work(waiting, decided));
    await Promise.all(lanes);
    return decided;
  }

  /** Decides one turn at a time. Several of these share `waiting`. */
  async #work(waiting, decided) {
    let since = Date.now();
    for (const [index, turn] of waiting) {
      // The server's pings are answered only between turns, and a whole message may take minutes.
      if (Date.now() - since > LONGEST_RUN_MS) {
        await setImmediate();
        await setImmediate(); // Only the second is sure to come after the socket has been read.
        since = Date.now();
      }
      try {
        const answer = this.#bot.act(turn);
        decided[index] = answer?.then ? await answer : answer;
      } catch (error) {
        decided[index] = this.#crash(error);
      }
    }
  }

  async #decideTogether(turns) {
    try {
      const decided = await this.#bot.actMany(turns.slice());
      if (!Array.isArray(decided) || decided.length !== turns.length) {
        const what = Array.isArray(decided) ? `${decided.length} actions` : shown(decided);
        throw new TypeError(`actMany returned ${what} for ${turns.length} turns`);
      }
      return await Promise.all(decided);
    } catch (error) {
      return Array(turns.length).fill(this.#crash(error));
    }
  }

  #crash(error) {
    if (++this.#traces <= MOST_TRACES) console.error(error);
    return new Crash(error);
  }

  async #report({ variant, results }) {
    for (const result of results) {
      const memory = this.#memories.get(result.game) ?? {};
      this.#memories.delete(result.game);
      if (this.#bot.gameOver) {
        await this.#bot.gameOver({ ...result, variant, score: result.scores[result.seat], memory });
      }
    }
  }
}

/** Returns where an action or its text stands in `legal`, whatever its letter case and order of cards, or -1. */
function choiceIndex(legal, answer) {
  const same = legal.indexOf(answer);
  const text = answer?.text ?? answer;
  if (same >= 0 || typeof text !== "string") return same;
  const words = (spelling) => spelling.trim().toLowerCase().split(/\s+/);
  // Order comes last, since `blind 1 2` is not `blind 2 1`.
  for (const key of [String, (each) => words(each).join(), (each) => words(each).sort().join()]) {
    const wanted = key(text);
    const index = legal.findIndex((action) => key(action.text) === wanted);
    if (index >= 0) return index;
  }
  return -1;
}

/** Returns a note as it is sent. An object or a Map has a line for each entry, the highest first if all are numbers. */
function noteText(note) {
  const isTable = note instanceof Map || (typeof note === "object" && note !== null && !Array.isArray(note));
  const text = isTable ? tableText(note instanceof Map ? [...note] : Object.entries(note)) : String(note ?? "");
  if (text.length <= NOTE_CHARACTERS) return text;
  // One character too many is kept, so that the referee marks the cut. A character may take two units of a string.
  return [...text.slice(0, 2 * NOTE_CHARACTERS + 2)].slice(0, NOTE_CHARACTERS + 1).join("");
}

function tableText(entries) {
  if (entries.every(([, value]) => typeof value === "number")) entries.sort((one, other) => other[1] - one[1]);
  const cell = (value) => (typeof value === "number" ? Number(value.toPrecision(6)) : String(value?.text ?? value));
  return entries.map(([key, value]) => `${String(key?.text ?? key)}: ${cell(value)}`).join("\n");
}

function shown(value) {
  return inspect(value, { breakLength: Infinity }).slice(0, 100);
}

export function wholeNumber(name, value) {
  if (Number.isInteger(value) && value >= 0 && value < 2 ** 32) return value;
  throw new ArenaError(`${name} must be a whole number, not ${shown(value)}.`);
}

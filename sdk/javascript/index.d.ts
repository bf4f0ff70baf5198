import type * as messages from "./messages.js";
import type { Action, Event, Variant } from "./messages.js";

export type {
  Action,
  Event,
  SheepsheadContract,
  SheepsheadRules,
  SheepsheadView,
  ShitheadRules,
  ShitheadSeat,
  ShitheadView,
  Variant,
} from "./messages.js";
export type { messages };

type Awaitable<Value> = Value | PromiseLike<Value>;
type Anything = Record<string, any>;

/** Random numbers that repeat when a seeded match is played again. */
export interface Rng {
  /** From 0 up to, but not including, 1. */
  random(): number;
  /** A whole number from 0 to `limit - 1`. */
  below(limit: number): number;
  choice<Item>(items: readonly Item[]): Item;
  /** A copy, in random order. */
  shuffled<Item>(items: readonly Item[]): Item[];
}

interface TurnOf<Family, Rules, View, Memory> {
  /** Test this, and `rules` and `view` have their family's types. */
  family: Family;
  variant: Variant;
  rules: Rules;
  /** All that the seat knows. */
  view: View;
  /** Two or more actions. The list is yours to sort or shorten. */
  legal: Action[];
  /** What the seat saw since its last turn in this game. */
  events: Event[];
  /** The events, the view and the legal actions in plain words. It and `variant.rulesText` need `wantsText`. */
  readonly text: string;
  /** The same for all of this seat's turns in one game. */
  game: number;
  seat: number;
  seed: number;
  /** This turn's share of the time allowance. */
  seconds: number;
  /** What is left in the bank, for all the turns that came with this one. */
  bankSeconds: number;
  /** Yours to fill. It lasts for this game; the bot's own fields are shared by many games at once. */
  readonly memory: Partial<Memory>;
  readonly rng: Rng;
  /**
   * Has replays show this at the move, to you alone: a text, or a table such as your value for each action.
   * A later note on the same turn replaces it. It is cut at 500 characters.
   */
  attachNote(note: string | Readonly<Record<string, unknown>> | ReadonlyMap<Choice, unknown>): void;
}

export type SheepsheadTurn<Memory = Anything> = TurnOf<
  "sheepshead",
  messages.SheepsheadRules,
  messages.SheepsheadView,
  Memory
>;
export type ShitheadTurn<Memory = Anything> = TurnOf<"shithead", messages.ShitheadRules, messages.ShitheadView, Memory>;

/** A turn of any game. Write `act(turn: PlainTurn)` for one that has no types of its own, whose view is its JSON. */
export type PlainTurn<Memory = Anything> = TurnOf<string, Anything, Anything, Memory>;

/** One decision. It holds all that is needed to make it. */
export type Turn<Memory = Anything> = SheepsheadTurn<Memory> | ShitheadTurn<Memory>;

/** How one game ended. */
export interface Result<Memory = Anything> extends messages.Result {
  variant: Variant;
  /** Your own score. */
  score: number;
  memory: Partial<Memory>;
}

/** One of `turn.legal`, or its text. */
export type Choice = Action | string;

interface Methods<Memory> {
  /** If this throws, the turn's match is forfeited and the others go on. */
  act?(turn: Turn<Memory>): Awaitable<Choice>;
  /** Used in place of `act`. The turns are of one variant, and each is of another game. */
  actMany?(turns: Turn<Memory>[]): Awaitable<Awaitable<Choice>[]>;
  /** Called once for every game that the bot sat in. */
  gameOver?(result: Result<Memory>): unknown;
  /** The most turns that `actMany` is given at once: 256 unless set, and at most 1024. */
  maxTurns?: number;
  /** The most calls of an async `act` that are under way at once: 1 unless set. */
  concurrency?: number;
  /** Asks for `turn.text` and `turn.variant.rulesText`, as a language model needs. */
  wantsText?: boolean;
}

/** An object with `act` or `actMany`. */
export type Bot<Memory = Anything> = Methods<Memory> & ({ act: unknown } | { actMany: unknown });

export interface ConnectOptions {
  /** The bot's name on the server. Practice needs none. */
  name?: string;
  /** Change this when the bot changes: each revision is rated as a version of its own. */
  revision?: string;
  /** The specs or ladder names of the variants that it plays; all of them if left out. */
  variants?: string | readonly string[];
  /** Play unrated matches against house bots at once, then stop. */
  practice?: boolean | { deals?: number };
  /** The server's site or gRPC address. By default ARENA_URL, else `arena login`, else the local server. */
  url?: string;
  /** By default ARENA_TOKEN, else the token stored for that server. */
  token?: string;
  /** A PEM file with the server's private certificate. By default ARENA_CA_FILE. */
  caFile?: string;
  /** By default the one in the url, else ARENA_CONTEST, else that of the login. */
  contest?: string;
}

/** The values from bot.toml's [params] or a command's `mybot:k=3`, over these defaults. Then no other name is allowed. */
export function params<Values extends object = Record<string, number | string | boolean>>(defaults?: Values): Values;

/** Plays for the arena that started this program, until it has no more games. */
export function run<Memory = Anything>(bot: Bot<Memory>): Promise<void>;

/** Plays from this machine, dialling again if the stream drops. Prints and returns what the server says in parting. */
export function connect<Memory = Anything>(bot: Bot<Memory>, options: ConnectOptions): Promise<string>;

/** A failure whose message gives the cause and the remedy. */
export class ArenaError extends Error {}

// Without this, a declaration file exports every name in it.
export {};

// Generated from the .proto files by scripts/generate_protos.py. Do not edit.

/** How the picker's partner is found. */
export type SheepsheadPartner =
  | "unspecified"
  /** The picker calls a card, or goes alone. */
  | "ace"
  /** The holder of JD. A picker who holds or buried it is secretly alone. */
  | "jack"
  /** The picker is always alone. */
  | "none";

/** What happens when nobody picks. */
export type SheepsheadAllPass =
  | "unspecified"
  /** The next hand that is played counts double. */
  | "doubler"
  /** Each plays alone; of those who take a trick, the fewest points win. */
  | "leaster"
  /** Each plays alone; the most points lose. */
  | "moster"
  /** The hand scores nothing. */
  | "dead";

/** The kind of action that is due. BLITZ, RAP and RE_RAP are shown only to the seat that is asked. */
export type SheepsheadPhase =
  | "unspecified"
  | "pick"
  | "trump"
  | "bury"
  | "call"
  | "under"
  | "blitz"
  | "rap"
  | "re-rap"
  | "blind"
  | "play"
  /** The game has ended; the view shows its last hand. */
  | "over";

/** The rules in force, with every option resolved. */
export interface SheepsheadRules {
  /** 5, with six cards each and a blind of two; or 4, with eight cards each and no blind. */
  players: number;
  /** The most hands that the game lasts. */
  hands: number;
  /** The fixed trump suit; empty if the picker names it. */
  trump: string;
  partner: SheepsheadPartner;
  allPass: SheepsheadAllPass;
  /** The offence pays double when it loses. */
  bump: boolean;
  /** Showing both black queens, both red queens or all four jacks doubles the stakes. */
  blitz: boolean;
  /** A defender seated after the picker may double, and the offence may double again. */
  rap: boolean;
  /**
   * Present in `sheepshead-bid`: nobody loses points, a total this high ends the game, and the score is
   * the place by total. Absent, every hand sums to zero and the score is the total.
   */
  target: number | null;
}

/** What the whole table has heard in this hand, cards played aside. */
export interface SheepsheadContract {
  /** How many seats, from eldest, declined to pick. */
  passes: number;
  /** Absent until someone picks, and in a leaster or moster. */
  picker: number | null;
  /** Empty until the picker of a bid game names it. */
  trump: string;
  /** The card whose holder is the partner, if one was called. */
  calledCard: string;
  /** The picker is openly alone. */
  alone: boolean;
  /** The picker laid a card under. It is the lowest card of the called suit, and is played as "??". */
  under: boolean;
  blitzer: number | null;
  /** The cards that the blitzer showed. */
  blitzCards: string[];
  /** A rapper is a defender. */
  rapper: number | null;
  /** The picker or the partner. */
  reRapper: number | null;
  /** In a leaster or moster: the trick, from 1, that takes each blind card. */
  blindTricks: number[];
}

/** All that one seat knows. */
export interface SheepsheadView {
  seat: number;
  /** From 0. */
  handNumber: number;
  /** Eldest, who is asked first and leads first, is the next seat. */
  dealer: number;
  /** By seat: game points from the finished hands. */
  totals: number[];
  /** Queued doublers. The first applies to this hand, if it is played. */
  doublers: number;
  phase: SheepsheadPhase;
  contract: SheepsheadContract | null;
  /**
   * Your cards: queens, jacks, then clubs, spades, hearts and diamonds, each high to low.
   * A card that you laid under is here until you play it.
   */
  hand: string[];
  /** Empty unless you are the picker. */
  buried: string[];
  /** Empty unless you laid it, or won its trick. */
  underCard: string;
  /**
   * The seat that has or had the partner's card, once revealed or if it is you.
   * It is the picker's seat when you know that the picker has JD, and so is alone.
   */
  partner: number | null;
  /** The cards of the finished tricks in the order played, `players` to a trick. */
  played: string[];
  /** The cards of the trick in progress, clockwise from the last of `leaders`. */
  trick: string[];
  /** Eldest, then the winner of each finished trick. So trick i was led by leaders[i], won by leaders[i + 1]. */
  leaders: number[];
  /** By seat: the points of the face-up cards in its tricks; not the bury, the blind or the under card. */
  cardPoints: number[];
}

/** What the cards of one rank do. */
export type ShitheadPower =
  | "unspecified"
  /** Goes on a card of its own rank or lower. */
  | "plain"
  /** Goes on anything, and anything may follow it. */
  | "reset"
  /** Goes on anything but a lower CEILING. The pile leaves the game, and the player goes again. */
  | "burn"
  /** Goes on anything, and the card beneath still rules. With nothing beneath, it rules as a plain card. */
  | "transparent"
  /** Is played like a plain card. The next play must be no higher, or a card that goes on anything. */
  | "low"
  /** Goes on anything. The next play must be no higher, or a card that goes on anything and does not burn. */
  | "ceiling"
  /**
   * Is played singly, on anything, and leaves the game. The next player must answer with an attacking card
   * or pick up the pile.
   */
  | "attack"
  /** Is played like a plain card, and skips one player a card unless it burns the pile. */
  | "skip"
  /** Is played like a plain card, and reverses play once a card unless it burns the pile. */
  | "reverse";

/** Who has the first lead of a hand. Where ranks decide, 3 is lowest and 2 highest. */
export type ShitheadStart =
  | "unspecified"
  /** The first seat dealt a face-up 3, else the first from eldest with a 3 in hand; then 4s, and so on. */
  | "first-three"
  /** Eldest: the seat whose number is the hand's number modulo the number of players. */
  | "eldest"
  /** In the first hand, the first seat with the lowest rank in hand, which must lead it. Then the last loser. */
  | "lowest-then-loser";

/** What the viewer is being asked. */
export type ShitheadPhase =
  | "unspecified"
  /** The seats are choosing their face-up cards. */
  | "swap"
  | "play"
  /** The viewer is offered a jump. To every other seat this looks like PLAY. */
  | "jump"
  /** The game has ended. */
  | "over";

/** What a seat earned in the last hand. Games that are scored in penalties have no roles. */
export type ShitheadRole =
  /** No role. */
  | "unspecified"
  /** First out. */
  | "president"
  /** Second, at a table of five or more. */
  | "vice-president"
  /** Second-last, at a table of five or more. */
  | "vice-shithead"
  /** Last. */
  | "shithead";

/** The rules of one variant, with every option resolved. */
export interface ShitheadRules {
  players: number;
  /** The most hands that a game lasts. */
  hands: number;
  /** The number of 52-card decks. */
  decks: number;
  /** The cards that each player has face down, face up and in hand when play begins. */
  faceDown: number;
  faceUp: number;
  /** Players also draw up to this many. */
  handSize: number;
  /** If false, the cards for the face-up row are dealt into the hand, unseen. */
  dealFaceUp: boolean;
  /** Thirteen entries, from the two up to the ace. */
  powers: ShitheadPower[];
  start: ShitheadStart;
  /**
   * If true, a hand ends with the first player out and the others count penalties for all their cards:
   * 5 for 4 to 8, 10 for J, Q and K, 15 for A. If false, it goes on until one player is left, and scores
   * from 1 for first place to -1 for last.
   */
  firstOutWins: boolean;
  /** The penalty total that ends the game, or 0 for none. */
  target: number;
  /** The turns after which a hand is stopped. */
  turnLimit: number;
  /** Whether a player who could play may pick up a pile instead. */
  freePickup: boolean;
  /** Whether the last hand's losers trade their best cards for the winners' worst. */
  exchange: boolean;
  /** Whether anyone may complete four of a rank out of turn. */
  jumpIn: boolean;
  /** Whether a run of four counts through transparent cards. */
  runsThroughGlass: boolean;
}

/** What the viewer knows of one seat. */
export interface ShitheadSeat {
  handSize: number;
  /** The cards that everyone saw go into this hand, and that are still there. */
  known: string[];
  /** Further cards in this hand that came from the exchange. Only the two traders are told. */
  traded: string[];
  /**
   * For some of the cards not in `known`, the ranks that each may be, such as "3456". These follow from
   * forced pick-ups and from a forced first lead.
   */
  clues: string[];
  /** During the swap these are the cards as dealt and traded: choices show only when all are made. */
  faceUp: string[];
  /** How many cards it has face down. Nobody knows what they are. */
  faceDown: number;
  /** 1 for the first out of this hand, and so on; 0 while still in. */
  place: number;
  role: ShitheadRole;
  /** The sum of its place scores, or its penalties, from the finished hands. */
  total: number;
  /** The hands in which it was first out. */
  wins: number;
}

/** All that one seat knows. */
export interface ShitheadView {
  /** The viewer. */
  seat: number;
  /** The hand in play, from 0. */
  handNumber: number;
  phase: ShitheadPhase;
  /** The viewer's hand. */
  hand: string[];
  /** Every seat by number, the viewer's too. */
  seats: ShitheadSeat[];
  /** Bottom card first. */
  pile: string[];
  /** The ranks that may go on the pile now, or that answer the attack. */
  playable: string[];
  /** The cards that have left the game. */
  burnt: string[];
  /** How many cards are left to draw. */
  stock: number;
  /** The seat whose turn it is unless somebody jumps in. Absent when the game is over. */
  turn: number | null;
  /** The turns taken in this hand, which count towards the turn limit. */
  turns: number;
  /** The seat that last played a card in this hand, if any has. */
  lastPlayer: number | null;
  /** Whether play has been reversed, and goes to lower seat numbers. */
  anticlockwise: boolean;
  /** Whether the seat whose turn it is must answer an attack. */
  attacked: boolean;
  /** Whether this is a first lead that must be of the lowest rank in hand, twos last. */
  mustLeadLowest: boolean;
  /** During the swap: all the cards dealt face up, in dealing order from eldest. */
  upcards: string[];
  /** During the swap: the face-up cards that the viewer has chosen, if it has. */
  chosen: string[];
}

/** From the bot. Anything but one Hello followed by Answers and Leave forfeits the bot's matches. */
export interface PlayRequest {
  hello: Hello | null;
  answers: Answers | null;
  leave: Leave | null;
}

/** From the referee. */
export interface PlayResponse {
  welcome: Welcome | null;
  turns: Turns | null;
  results: Results | null;
  strike: Strike | null;
  goodbye: Goodbye | null;
  ping: Ping | null;
}

/** The bot's first message. Send it when you are ready to play: start-up has a time budget of its own. */
export interface Hello {
  /** Must be 1. */
  protocolVersion: number;
  /** The most turns that you want in one message. 0 means 256; more than 1024 means 1024. */
  maxTurns: number;
  /** Ask for Turn.text and Variant.rules_text, as a language model needs. They make messages several times larger. */
  text: boolean;
  /** The bot's name. A new name is registered to the token's user. */
  bot: string;
  /** Any label for this state of your code, up to 200 characters. A new label is a new version. */
  revision: string;
  /** The specs or ladder names of the variants that the bot plays. Empty means all. */
  variants: string[];
  /** Play unrated games against house bots at once, then end. Nothing is registered or stored. */
  practice: Practice | null;
  /**
   * When dialling again: Welcome.version. The bot then only returns to its matches. Without it, a
   * version that was retired or replaced meanwhile becomes the active one again.
   */
  resumeVersion: number;
  /** Ask for Pings. Without them the network's delay is not known, and counts on your clock. */
  pings: boolean;
}

/** A practice run: one match on each of Hello.variants, or on each open ladder. */
export interface Practice {
  /** Deals in each match, at most 200. 0 means 10. */
  deals: number;
}

/** The reply to Hello. */
export interface Welcome {
  serverVersion: string;
  /** For a rated remote bot: its name and the number of the version that is now active. */
  bot: string;
  version: number;
  /** How long a remote bot may stay away before its matches are put aside. */
  graceSeconds: number;
  /** For its author to read, such as that it has replaced their entry. */
  notes: string[];
}

/** A game with its options resolved. */
export interface Variant {
  /** Its canonical name, such as "sheepshead" or "shithead:players=3". */
  spec: string;
  players: number;
  /** The most hands that one game lasts. */
  hands: number;
  rulesVersion: number;
  sheepshead: SheepsheadRules | null;
  shithead: ShitheadRules | null;
  plain: PlainRules | null;
  /** In Turns, with Hello.text: the rules as configured, in plain words. */
  rulesText: string;
}

/**
 * The rules of a game that has no messages of its own, such as one that the organiser has installed.
 * Its actions may be any text, and its cards any word.
 */
export interface PlainRules {
  /** The name that variants share if a bot for one can play the others. */
  family: string;
  /** A JSON object with the options' values. */
  options: string;
}

/** What a seat knows of a game with PlainRules. */
export interface PlainView {
  /** A JSON object. Its keys are the game's own, and "??" stands for a hidden card. */
  data: string;
  /** The position in words, if the game gives any beyond its data. */
  text: string;
  /** In place of both, if the game has an encoding of its own. */
  packed: Uint8Array;
}

/**
 * Turns that are waiting for this bot, from different games of one variant, in random order.
 * The next Turns comes only after you have answered or run out of time.
 */
export interface Turns {
  /** Never 0. */
  id: number;
  variant: Variant | null;
  clock: Clock | null;
  turns: Turn[];
}

/**
 * The time for one message. Answer within allowance_seconds + bank_seconds.
 * A hosted bot is charged the CPU time of all its processes, and a quarter of any time that it sleeps;
 * nor may it sleep for much longer than the limit. A remote bot is charged the time that passes at the server,
 * less the delay that its Pings show, up to half a second.
 */
export interface Clock {
  /** For all the turns in the message together. */
  allowanceSeconds: number;
  /** Time beyond the allowance comes out of the bank. Unused allowance refills it to its first size. */
  bankSeconds: number;
}

/** One decision. The referee plays forced moves itself, so there are always two or more actions. */
export interface Turn {
  id: number;
  /** The same in all your turns of one game, and in its Result. Other seats see other numbers. */
  game: number;
  /** Seed your random numbers with this, and a seeded match repeats however its turns were batched. */
  seed: number;
  /** Your seat in this game. */
  seat: number;
  sheepshead: SheepsheadView | null;
  shithead: ShitheadView | null;
  plain: PlainView | null;
  /** What your seat saw since its last turn in this game, oldest first. */
  events: Event[];
  legal: Action[];
  /** With Hello.text: the view, the events and the legal actions in plain words. The wording may change. */
  text: string;
}

/** A move. Each family's file lists its kinds. */
export interface Action {
  /** As records spell it: "play QC", "face-up A K T", "pass". */
  text: string;
  /** The first word of the text. */
  kind: string;
  /** The other words: cards, ranks, a suit or trick numbers. */
  args: string[];
}

/** Something that happened. Each family's file lists its kinds, and what their fields mean. */
export interface Event {
  kind: string;
  seat: number | null;
  cards: string[];
  numbers: number[];
  /**
   * Only in a game with PlainRules, whose kinds are hand-started, hand-ended (numbers: the points by
   * seat), and these with a text: move (as all saw it), own-move (in full), said and revealed.
   */
  text: string;
}

/** The reply to Turns. */
export interface Answers {
  /** Turns.id. An answer that comes after its time is dropped; it never answers later turns. */
  id: number;
  /**
   * For each turn, in order, the index of your choice in Turn.legal. An index out of range, or the
   * wrong number of choices, is a strike, and random legal actions are played in their place.
   */
  choices: number[];
  /**
   * Turns on which your code crashed. Each forfeits its own match only, whereas a process that
   * dies forfeits all its unfinished matches. Keep a place for them in `choices`.
   */
  crashedTurns: number[];
  /** Why there is a crash or an illegal choice, for your own fault reports. Cut at 500 characters. */
  note: string;
  /**
   * Optional. For each turn, in order, a note on your decision, such as your value for each action, or
   * "" for none. Replays show it at that move, to you alone. Each is cut at 500 characters.
   */
  turnNotes: string[];
}

/** Games that have ended. */
export interface Results {
  variant: Variant | null;
  results: Result[];
}

/** How one game ended. You get one for each game, also if you never had a turn in it. */
export interface Result {
  game: number;
  seat: number;
  /** By seat; higher is better. */
  scores: number[];
  /** You had forfeited the match, and a house bot finished this game for you. */
  forfeited: boolean;
  /** What your seat saw since its last turn. The field has the same number as in Turn. */
  events: Event[];
}

/**
 * Your answer was late or illegal. It counts once in each match that it touched, and the third strike
 * in a match forfeits it. Three late answers in a row forfeit all your unfinished matches.
 */
export interface Strike {
  /** Turns.id. */
  id: number;
  cause: string;
}

/** Measures the network's delay. Reply at once, with Answers that have this id and nothing else. */
export interface Ping {
  id: number;
}

/** A remote bot wants no new games. Go on answering: Goodbye comes when those in flight have ended. */
export interface Leave {
}

/** The last message. Do not dial again. */
export interface Goodbye {
  reason: string;
}

//! shithead, shithead-trumps and dogfight. Suits do not matter, so a card is just its rank.

use crate::json::Json;
use crate::Action;

const RANKS: &str = "23456789TJQKA";
const SPECIAL: i64 = RANKS.len() as i64;

pub fn worth(turn: &Json, action: &Action) -> i64 {
    let value = |rank: &&str| rank_value(&turn["rules"], rank);
    match action.kind {
        // Save the best cards for the end.
        "face-up" => action.args.iter().map(value).sum(),
        // Shed the worst rank: all of it, unless it is one that goes on anything.
        "play" | "jump" => {
            let (value, cards) = (value(&action.args[0]), action.args.len() as i64);
            1000 - 10 * value + if value < SPECIAL { cards } else { -cards }
        }
        "flip" => 1,
        _ => 0,
    }
}

/// Ranks that go on anything are worth SPECIAL or more, which is above all the others.
fn rank_value(rules: &Json, rank: &str) -> i64 {
    let index = RANKS.find(rank).expect("a rank");
    match rules["powers"].items()[index].text() {
        "reset" | "burn" | "transparent" | "ceiling" | "attack" => SPECIAL + index as i64,
        _ => index as i64,
    }
}

//! sheepshead and sheepshead-bid. A card is rank then suit, such as "QC".

use crate::json::Json;
use crate::Action;

pub fn worth(turn: &Json, action: &Action, pick_above: i64) -> i64 {
    let view = &turn["view"];
    let hand = view["hand"].texts();
    let trump = view["contract"]["trump"].text(); // Empty while the picker may still name any suit.
    match (action.kind, action.args.as_slice()) {
        ("pick", _) => {
            let mut suits = ["C", "S", "H", "D"]
                .into_iter()
                .filter(|&suit| trump.is_empty() || suit == trump);
            if suits.any(|suit| trump_percentage(&hand, suit) > pick_above) {
                1
            } else {
                -1
            }
        }
        ("trump", [suit]) => trump_percentage(&hand, suit),
        ("bury", [card]) if is_trump(card, trump) => -1,
        ("bury", [card]) => points(card),
        ("play", [card]) => play_worth(view, card, trump),
        ("pass" | "call", _) => 0,
        _ => -1, // Going alone, blitzing and rapping raise the stakes.
    }
}

fn play_worth(view: &Json, card: &str, trump: &str) -> i64 {
    let picker = &view["contract"]["picker"];
    let trick = view["trick"].texts();
    let led = trick.first().unwrap_or(&card);
    let power = strength(card, led, trump);
    // If nobody picked, points are bad.
    if picker.is_null() {
        return -power;
    }
    // The picker's side draws trump, and the others lead their high fail cards.
    if trick.is_empty() {
        let attacking = view["seat"] == *picker || view["seat"] == view["partner"];
        let wanted = attacking || !is_trump(card, trump);
        return if wanted { power } else { -power };
    }
    // Win as cheaply as possible, or else give away as little as possible.
    if trick.iter().all(|other| power > strength(other, led, trump)) {
        1000 - power
    } else {
        -points(card) - power
    }
}

/// The strongest card takes the trick. Another seat's under card, "??", has no strength.
fn strength(card: &str, led: &str, trump: &str) -> i64 {
    let place = |order: &str, item: &str| order.find(item).map_or(0, |index| index as i64 + 1);
    match card.split_at(1) {
        ("Q", suit) => 39 + place("DHSC", suit),
        ("J", suit) => 29 + place("DHSC", suit),
        (rank, suit) if suit == trump => 20 + place("789KTA", rank),
        (rank, suit) if led.ends_with(suit) => place("789KTA", rank),
        _ => 0,
    }
}

fn trump_percentage(hand: &[&str], trump: &str) -> i64 {
    let trumps = hand.iter().filter(|card| is_trump(card, trump)).count();
    (100 * trumps / hand.len()) as i64
}

fn is_trump(card: &str, trump: &str) -> bool {
    let (rank, suit) = card.split_at(1);
    rank == "Q" || rank == "J" || suit == trump
}

fn points(card: &str) -> i64 {
    match &card[..1] {
        "A" => 11,
        "T" => 10,
        "K" => 4,
        "Q" => 3,
        "J" => 2,
        _ => 0,
    }
}

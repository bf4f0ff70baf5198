//! A bot for every variant. It gives each legal action a worth, and plays the best.
//! The arena sends one JSON line for each turn, and wants one line back. Print anything else with `eprintln!`.

mod json;
mod sheepshead;
mod shithead;

use json::Json;
use std::cmp::Reverse;
use std::error::Error;
use std::io::{self, Write};

/// The values of bot.toml's [params].
struct Params {
    pick_above: i64,
    notes: bool,
}

fn read_params() -> Result<Params, String> {
    let given = Json::parse(&std::env::var("ARENA_PARAMS").unwrap_or_else(|_| "{}".into()))?;
    Ok(Params {
        pick_above: given.get("pick_above").map_or(60, Json::integer),
        notes: given.get("notes").map_or(0, Json::integer) != 0,
    })
}

/// An action's text in parts: "play 4 4" has the kind "play" and two args.
pub struct Action<'a> {
    kind: &'a str,
    args: Vec<&'a str>,
}

fn worth(turn: &Json, text: &str, params: &Params) -> i64 {
    let mut words = text.split(' ');
    let action = Action {
        kind: words.next().unwrap_or_default(),
        args: words.collect(),
    };
    match turn["family"].text() {
        "sheepshead" => sheepshead::worth(turn, &action, params.pick_above),
        "shithead" => shithead::worth(turn, &action),
        _ => 0, // A game that the organiser has added. turn["view"] has what you know.
    }
}

/// Returns the index of the best legal action: the first, if several are as good.
/// With it comes a note, which with notes=1 lists every action's worth.
fn choose(turn: &Json, params: &Params) -> (usize, String) {
    let legal = turn["legal"].texts();
    let worths: Vec<i64> = legal.iter().map(|text| worth(turn, text, params)).collect();
    let best = (0..legal.len()).min_by_key(|&index| Reverse(worths[index]));
    let mut note = Vec::new();
    if params.notes {
        note.extend((0..legal.len()).map(|index| format!("{}: {}", legal[index], worths[index])));
    }
    (best.expect("a turn has legal actions"), note.join(", "))
}

/// Replays show the note at this move, to you alone. Only its first line is sent.
fn answer(index: usize, note: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    match note.lines().next() {
        Some(line) => writeln!(output, "{index} # {line}")?,
        None => writeln!(output, "{index}")?,
    }
    output.flush() // Or the answer could wait in a buffer.
}

fn main() -> Result<(), Box<dyn Error>> {
    let params = read_params()?;
    for line in io::stdin().lines() {
        let message = Json::parse(&line?)?;
        if message["type"].text() == "turn" {
            let (index, note) = choose(&message, &params);
            answer(index, &note)?;
        }
    }
    Ok(())
}

// A bot for every variant. It gives each legal action a worth, and plays the best.
// The arena sends one JSON line for each turn, and wants one line back. Print anything else to std::cerr.
#include <cstdlib>
#include <iostream>
#include <string>

#include "action.hpp"
#include "json.hpp"
#include "sheepshead.hpp"
#include "shithead.hpp"

// The values of bot.toml's [params].
struct Params {
    int pick_above = 60;
    int notes = 0;
};

static Params read_params() {
    const char* text = std::getenv("ARENA_PARAMS");
    const Json given = Json::parse(text ? text : "{}");
    Params params;
    if (!given["pick_above"].is_null()) params.pick_above = given["pick_above"].integer();
    if (!given["notes"].is_null()) params.notes = given["notes"].integer();
    return params;
}

static int worth_of(const Json& turn, const Action& action, const Params& params) {
    if (turn["family"].text() == "sheepshead") return sheepshead::worth(turn, action, params.pick_above);
    if (turn["family"].text() == "shithead") return shithead::worth(turn, action);
    return 0;  // A game that the organiser has added. turn["view"] has what you know.
}

// Returns the index of the best legal action. With notes=1, it lists every action's worth in the note.
static size_t choose(const Json& turn, const Params& params, std::string& note) {
    const auto& legal = turn["legal"].items();
    size_t best = 0;
    int best_worth = 0;
    for (size_t index = 0; index < legal.size(); index++) {
        const Action action(legal[index].text());
        const int worth = worth_of(turn, action, params);
        if (params.notes) note += (index ? ", " : "") + legal[index].text() + ": " + std::to_string(worth);
        if (index == 0 || worth > best_worth) {
            best = index;
            best_worth = worth;
        }
    }
    return best;
}

// Replays show the note at this move, to you alone. Only its first line is sent.
static void answer(size_t index, const std::string& note) {
    std::cout << index;
    if (!note.empty()) std::cout << " # " << note.substr(0, note.find('\n'));
    std::cout << std::endl;  // std::endl flushes, or the answer would wait in a buffer.
}

int main() {
    std::ios::sync_with_stdio(false);
    const Params params = read_params();
    for (std::string line; std::getline(std::cin, line);) {
        const Json message = Json::parse(line);
        if (message["type"].text() != "turn") continue;
        std::string note;
        const size_t index = choose(message, params, note);
        answer(index, note);
    }
}

// shithead, shithead-trumps and dogfight. Suits do not matter, so a card is just its rank.
#pragma once

#include <string>
#include <string_view>

#include "action.hpp"
#include "json.hpp"

namespace shithead {

constexpr std::string_view RANKS = "23456789TJQKA";
constexpr int SPECIAL = RANKS.size();

// Ranks that go on anything are worth SPECIAL or more, which is above all the others.
inline int rank_value(const Json& rules, const std::string& rank) {
    const int index = static_cast<int>(RANKS.find(rank));
    const std::string& power = rules["powers"].items()[index].text();
    for (const char* goes_on_anything : {"reset", "burn", "transparent", "ceiling", "attack"})
        if (power == goes_on_anything) return SPECIAL + index;
    return index;
}

inline int worth(const Json& turn, const Action& action) {
    if (action.args.empty()) return action.kind == "flip" ? 1 : 0;
    int total = 0;
    for (const std::string& rank : action.args) total += rank_value(turn["rules"], rank);
    // Save the best cards for the end.
    if (action.kind == "face-up") return total;
    // Shed the worst rank: all of it, unless it is one that goes on anything.
    const int cards = static_cast<int>(action.args.size()), value = total / cards;
    return 1000 - 10 * value + (value < SPECIAL ? cards : -cards);
}

}  // namespace shithead

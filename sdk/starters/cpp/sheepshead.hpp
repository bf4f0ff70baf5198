// sheepshead and sheepshead-bid. A card is rank then suit, such as "QC".
#pragma once

#include <string>
#include <string_view>

#include "action.hpp"
#include "json.hpp"

namespace sheepshead {

using Card = std::string;

inline int place(std::string_view order, char item) { return static_cast<int>(order.find(item)); }

inline bool is_trump(const Card& card, char trump) { return card[0] == 'Q' || card[0] == 'J' || card[1] == trump; }

inline int points(const Card& card) {
    switch (card[0]) {
        case 'A': return 11;
        case 'T': return 10;
        case 'K': return 4;
        case 'Q': return 3;
        case 'J': return 2;
        default: return 0;
    }
}

// The strongest card takes the trick.
inline int strength(const Card& card, const Card& led, char trump) {
    if (card[0] == 'Q') return 40 + place("DHSC", card[1]);
    if (card[0] == 'J') return 30 + place("DHSC", card[1]);
    if (card == "??") return 0;  // Another seat's under card.
    const int rank = 1 + place("789KTA", card[0]);
    if (card[1] == trump) return 20 + rank;
    return card[1] == led[1] ? rank : 0;
}

inline int trump_percentage(const Json& hand, char trump) {
    int trumps = 0;
    for (const Json& card : hand.items()) trumps += is_trump(card.text(), trump);
    return 100 * trumps / static_cast<int>(hand.items().size());
}

inline int play_worth(const Json& view, const Card& card, char trump) {
    const Json &picker = view["contract"]["picker"], &partner = view["partner"];
    const auto& trick = view["trick"].items();
    const Card& led = trick.empty() ? card : trick[0].text();
    const int seat = view["seat"].integer(), power = strength(card, led, trump);
    // If nobody picked, points are bad.
    if (picker.is_null()) return -power;
    // The picker's side draws trump, and the others lead their high fail cards.
    if (trick.empty()) {
        const bool attacking = seat == picker.integer() || (!partner.is_null() && seat == partner.integer());
        return attacking || !is_trump(card, trump) ? power : -power;
    }
    // Win as cheaply as possible, or else give away as little as possible.
    for (const Json& other : trick)
        if (strength(other.text(), led, trump) >= power) return -points(card) - power;
    return 1000 - power;
}

inline int worth(const Json& turn, const Action& action, int pick_above) {
    const Json &view = turn["view"], &hand = view["hand"];
    const std::string& named = view["contract"]["trump"].text();  // Empty while the picker may still name any suit.
    const char trump = named.empty() ? ' ' : named[0];
    if (action.kind == "pick") {
        for (char suit : named.empty() ? std::string("CSHD") : named)
            if (trump_percentage(hand, suit) > pick_above) return 1;
        return -1;
    }
    if (action.kind == "trump") return trump_percentage(hand, action.args[0][0]);
    if (action.kind == "bury") return is_trump(action.args[0], trump) ? -1 : points(action.args[0]);
    if (action.kind == "play") return play_worth(view, action.args[0], trump);
    // Going alone, blitzing and rapping raise the stakes.
    return action.kind == "pass" || action.kind == "call" ? 0 : -1;
}

}  // namespace sheepshead

// A bot for every variant. It gives each legal action a worth, and plays the best.
// The arena sends one JSON line for each turn, and wants one line back. Print anything else to stderr.
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>

#include "json.h"

// Returns a whole number from bot.toml's [params]. The parameter k is in the variable ARENA_PARAM_K.
static int parameter(const char *variable, int otherwise) {
    const char *text = getenv(variable);
    return text ? atoi(text) : otherwise;
}

static int pick_above, notes;

static int place(const char *order, char item) {
    const char *found = strchr(order, item);
    return found ? (int)(found - order) : -1;
}

// If an action such as "play QC" begins with these words, returns the rest of it.
static const char *after(const char *words, const char *action) {
    return strncmp(action, words, strlen(words)) ? NULL : action + strlen(words);
}

// sheepshead and sheepshead-bid. A card is rank then suit, such as "QC".

static bool is_trump(const char *card, char trump) { return card[0] == 'Q' || card[0] == 'J' || card[1] == trump; }

static int points(const char *card) {
    static const int by_rank[] = {0, 2, 3, 4, 10, 11};
    return by_rank[1 + place("JQKTA", card[0])];
}

static int strength(const char *card, const char *led, char trump) {
    if (card[0] == 'Q') return 40 + place("DHSC", card[1]);
    if (card[0] == 'J') return 30 + place("DHSC", card[1]);
    int rank = 1 + place("789KTA", card[0]);
    if (card[1] == trump) return 20 + rank;
    return card[1] == led[1] ? rank : 0;
}

static int trump_percentage(Json hand, char trump) {
    int cards = 0, trumps = 0;
    for (Json card = json_first(hand); card; card = json_next(card)) {
        cards++;
        trumps += is_trump(json_text(card), trump);
    }
    return 100 * trumps / cards;
}

static int play_worth(Json view, const char *card, char trump) {
    Json picker = json_get(json_get(view, "contract"), "picker"), partner = json_get(view, "partner");
    Json lead = json_first(json_get(view, "trick"));
    const char *led = lead ? json_text(lead) : card;
    int seat = atoi(json_get(view, "seat")), power = strength(card, led, trump);
    // If nobody picked, points are bad.
    if (!picker) return -power;
    // The picker's side draws trump, and the others lead their high fail cards.
    if (!lead) {
        bool attacking = seat == atoi(picker) || (partner && seat == atoi(partner));
        return attacking || !is_trump(card, trump) ? power : -power;
    }
    for (Json other = lead; other; other = json_next(other))
        if (strength(json_text(other), led, trump) >= power) return -points(card) - power;
    return 1000 - power;
}

static int sheepshead_worth(Json view, const char *action) {
    Json hand = json_get(view, "hand"), named = json_get(json_get(view, "contract"), "trump");
    char trump = *json_text(named);
    const char *rest;
    if (after("pick", action)) {
        for (const char *suit = "CSHD"; *suit; suit++)
            if ((*suit == trump || json_is(named, "")) && trump_percentage(hand, *suit) > pick_above) return 1;
        return -1;
    }
    if ((rest = after("trump ", action))) return trump_percentage(hand, *rest);
    if ((rest = after("bury ", action))) return is_trump(rest, trump) ? -1 : points(rest);
    if ((rest = after("play ", action))) return play_worth(view, rest, trump);
    // Going alone, blitzing and rapping raise the stakes.
    return after("pass", action) || after("call ", action) ? 0 : -1;
}

// shithead, shithead-trumps and dogfight. Suits do not matter, so a card is just its rank.

enum { RANKS = 13 };

static int rank_value(Json rules, char rank) {
    static const char *go_on_anything[] = {"reset", "burn", "transparent", "ceiling", "attack", NULL};
    int index = place("23456789TJQKA", rank);
    Json power = json_at(json_get(rules, "powers"), index);
    for (const char **name = go_on_anything; *name; name++)
        if (json_is(power, *name)) return RANKS + index;
    return index;
}

static int shithead_worth(Json rules, const char *action) {
    int cards = 0, total = 0;
    for (const char *at = action; *at != '"'; at++) {
        if (*at != ' ') continue;
        cards++;
        total += rank_value(rules, at[1]);
    }
    if (!cards) return after("flip", action) ? 1 : 0;
    // Save the best cards for the end.
    if (after("face-up ", action)) return total;
    // Shed the worst rank: all of it, unless it is one that goes on anything.
    int value = total / cards;
    return 1000 - 10 * value + (value < RANKS ? cards : -cards);
}

enum { NOTE_SIZE = 512 };

// Returns the index of the best legal action. With notes=1, it lists every action's worth in the note.
static int choose(Json turn, char note[NOTE_SIZE]) {
    Json family = json_get(turn, "family"), view = json_get(turn, "view"), rules = json_get(turn, "rules");
    int index = 0, best = 0, best_worth = 0;
    for (Json legal = json_first(json_get(turn, "legal")); legal; legal = json_next(legal), index++) {
        const char *action = json_text(legal);
        int worth = 0;  // In a game that the organiser has added, `view` has what you know.
        if (json_is(family, "sheepshead")) worth = sheepshead_worth(view, action);
        if (json_is(family, "shithead")) worth = shithead_worth(rules, action);
        if (notes) {
            size_t used = strlen(note);
            snprintf(note + used, NOTE_SIZE - used, "%s%.*s: %d", used ? ", " : "", (int)strcspn(action, "\""), action,
                     worth);
        }
        if (index == 0 || worth > best_worth) {
            best = index;
            best_worth = worth;
        }
    }
    return best;
}

// Replays show the note at this move, to you alone. Only its first line is sent.
static void answer(int index, const char *note) {
    if (*note) printf("%d # %.*s\n", index, (int)strcspn(note, "\n"), note);
    else printf("%d\n", index);
    fflush(stdout);  // Or the answer would wait in a buffer.
}

int main(void) {
    pick_above = parameter("ARENA_PARAM_PICK_ABOVE", 60);
    notes = parameter("ARENA_PARAM_NOTES", 0);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        if (!json_is(json_get(line, "type"), "turn")) continue;
        char note[NOTE_SIZE] = "";
        int index = choose(line, note);
        answer(index, note);
    }
    free(line);
    return 0;
}

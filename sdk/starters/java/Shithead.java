import java.util.Set;

/** shithead, shithead-trumps and dogfight. Suits do not matter, so a card is just its rank. */
final class Shithead {
    private static final String RANKS = "23456789TJQKA";
    private static final int SPECIAL = RANKS.length();
    private static final Set<String> GO_ON_ANYTHING = Set.of("reset", "burn", "transparent", "ceiling", "attack");

    static int worth(Json turn, Action action) {
        int cards = action.args().size();
        if (cards == 0) return action.kind().equals("flip") ? 1 : 0;
        int total = 0;
        for (String rank : action.args()) total += rankValue(turn.get("rules"), rank);
        // Save the best cards for the end.
        if (action.kind().equals("face-up")) return total;
        // Shed the worst rank: all of it, unless it is one that goes on anything.
        int value = total / cards;
        return 1000 - 10 * value + (value < SPECIAL ? cards : -cards);
    }

    /** Ranks that go on anything are worth SPECIAL or more, which is above all the others. */
    static int rankValue(Json rules, String rank) {
        int index = RANKS.indexOf(rank);
        return GO_ON_ANYTHING.contains(rules.get("powers").items().get(index).text()) ? SPECIAL + index : index;
    }
}

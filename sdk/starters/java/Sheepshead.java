import java.util.List;

/** sheepshead and sheepshead-bid. A card is rank then suit, such as "QC". */
final class Sheepshead {
    static int worth(Json turn, Action action, int pickAbove) {
        Json view = turn.get("view");
        List<String> hand = view.get("hand").texts();
        String named = view.get("contract").get("trump").text(); // Empty while the picker may still name any suit.
        char trump = named.isEmpty() ? ' ' : named.charAt(0);
        String arg = action.args().isEmpty() ? "" : action.args().get(0);
        return switch (action.kind()) {
            case "pick" -> bestTrumpPercentage(hand, named.isEmpty() ? "CSHD" : named) > pickAbove ? 1 : -1;
            case "trump" -> bestTrumpPercentage(hand, arg);
            case "bury" -> isTrump(arg, trump) ? -1 : points(arg);
            case "play" -> playWorth(view, arg, trump);
            case "pass", "call" -> 0;
            default -> -1; // Going alone, blitzing and rapping raise the stakes.
        };
    }

    static int playWorth(Json view, String card, char trump) {
        Json picker = view.get("contract").get("picker");
        Json partner = view.get("partner");
        List<String> trick = view.get("trick").texts();
        String led = trick.isEmpty() ? card : trick.get(0);
        int power = strength(card, led, trump);
        // If nobody picked, points are bad.
        if (picker.isNull()) return -power;
        // The picker's side draws trump, and the others lead their high fail cards.
        if (trick.isEmpty()) {
            int seat = view.get("seat").integer();
            boolean attacking = seat == picker.integer() || (!partner.isNull() && seat == partner.integer());
            return attacking || !isTrump(card, trump) ? power : -power;
        }
        // Win as cheaply as possible, or else give away as little as possible.
        for (String other : trick) {
            if (strength(other, led, trump) >= power) return -points(card) - power;
        }
        return 1000 - power;
    }

    /** The strongest card takes the trick. Another seat's under card, "??", has no strength. */
    static int strength(String card, String led, char trump) {
        char rank = card.charAt(0);
        char suit = card.charAt(1);
        if (rank == 'Q') return 40 + "DHSC".indexOf(suit);
        if (rank == 'J') return 30 + "DHSC".indexOf(suit);
        int height = 1 + "789KTA".indexOf(rank);
        if (suit == trump) return 20 + height;
        return suit == led.charAt(1) ? height : 0;
    }

    /** Returns how much of the hand is trump, with the best of these suits as trump. */
    static int bestTrumpPercentage(List<String> hand, String suits) {
        int most = 0;
        for (char suit : suits.toCharArray()) {
            int trumps = 0;
            for (String card : hand) {
                if (isTrump(card, suit)) trumps++;
            }
            most = Math.max(most, trumps);
        }
        return 100 * most / hand.size();
    }

    static boolean isTrump(String card, char trump) {
        return card.charAt(0) == 'Q' || card.charAt(0) == 'J' || card.charAt(1) == trump;
    }

    static int points(String card) {
        return switch (card.charAt(0)) {
            case 'A' -> 11;
            case 'T' -> 10;
            case 'K' -> 4;
            case 'Q' -> 3;
            case 'J' -> 2;
            default -> 0;
        };
    }
}

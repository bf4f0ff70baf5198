import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * A bot for every variant. It gives each legal action a worth, and plays the best.
 * The arena sends one JSON line for each turn, and wants one line back. Print anything else to System.err.
 */
public final class Bot {
    /** The values of bot.toml's [params]. */
    private static final Json PARAMS = Json.parse(System.getenv().getOrDefault("ARENA_PARAMS", "{}"));
    private static final int PICK_ABOVE = PARAMS.get("pick_above").isNull() ? 60 : PARAMS.get("pick_above").integer();
    private static final boolean NOTES = !PARAMS.get("notes").isNull() && PARAMS.get("notes").integer() != 0;

    static int worth(Json turn, Action action) {
        String family = turn.get("family").text();
        if (family.equals("sheepshead")) return Sheepshead.worth(turn, action, PICK_ABOVE);
        if (family.equals("shithead")) return Shithead.worth(turn, action);
        return 0; // A game that the organiser has added. turn.get("view") has what you know.
    }

    /** Returns the index of the best legal action. With notes=1, it lists every action's worth in the note. */
    static int choose(Json turn, StringBuilder note) {
        List<String> legal = turn.get("legal").texts();
        int best = 0;
        int bestWorth = Integer.MIN_VALUE;
        for (int index = 0; index < legal.size(); index++) {
            Action action = Action.parse(legal.get(index));
            int worth = worth(turn, action);
            if (NOTES) note.append(index > 0 ? ", " : "").append(legal.get(index)).append(": ").append(worth);
            if (worth > bestWorth) {
                best = index;
                bestWorth = worth;
            }
        }
        return best;
    }

    /** Replays show the note at this move, to you alone. Only its first line is sent. */
    static void answer(int index, String note) {
        var line = new StringBuilder().append(index);
        if (!note.isEmpty()) line.append(" # ").append(note.split("\n", 2)[0]);
        System.out.writeBytes(line.append('\n').toString().getBytes(StandardCharsets.UTF_8));
        System.out.flush(); // Or the answer could wait in a buffer.
    }

    public static void main(String[] arguments) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Json message = Json.parse(line);
            if (!message.get("type").text().equals("turn")) continue;
            var note = new StringBuilder();
            int index = choose(message, note);
            answer(index, note.toString());
        }
    }
}

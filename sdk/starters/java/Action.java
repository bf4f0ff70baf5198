import java.util.List;

/** An action's text in parts: "play 4 4" has the kind "play" and two args. */
record Action(String kind, List<String> args) {
    static Action parse(String text) {
        List<String> words = List.of(text.split(" "));
        return new Action(words.get(0), words.subList(1, words.size()));
    }
}

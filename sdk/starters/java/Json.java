import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A reader of JSON. A missing field is null, and asking a value for the wrong type throws. */
final class Json {
    private static final Json NULL = new Json(null);

    private final Object value;

    private Json(Object value) {
        this.value = value;
    }

    static Json parse(String source) {
        Parser parser = new Parser(source);
        Json parsed = parser.value();
        parser.skipSpace();
        if (parser.at < source.length()) throw parser.error("the end");
        return parsed;
    }

    Json get(String name) {
        return value instanceof Map<?, ?> fields && fields.get(name) instanceof Json field ? field : NULL;
    }

    boolean isNull() {
        return value == null;
    }

    boolean bool() {
        return as(Boolean.class);
    }

    double number() {
        return as(Double.class);
    }

    int integer() {
        return Math.toIntExact(longInteger());
    }

    /** For `game` and `seed`, which do not fit an int. */
    long longInteger() {
        return (long) number();
    }

    String text() {
        return as(String.class);
    }

    @SuppressWarnings("unchecked")
    List<Json> items() {
        return as(List.class);
    }

    /** Returns a list of strings, such as a hand. */
    List<String> texts() {
        List<String> texts = new ArrayList<>();
        for (Json item : items()) texts.add(item.text());
        return texts;
    }

    @Override
    public String toString() {
        return String.valueOf(value);
    }

    private <T> T as(Class<T> type) {
        if (!type.isInstance(value)) throw new IllegalStateException(this + " is not a " + type.getSimpleName());
        return type.cast(value);
    }

    private static final class Parser {
        private final String source;
        private int at;

        Parser(String source) {
            this.source = source;
        }

        Json value() {
            if (take("\"")) return new Json(text());
            if (take("[")) return new Json(list());
            if (take("{")) return new Json(object());
            if (take("true")) return new Json(true);
            if (take("false")) return new Json(false);
            return take("null") ? NULL : new Json(number());
        }

        List<Json> list() {
            List<Json> items = new ArrayList<>();
            while (!take("]")) {
                if (!items.isEmpty()) expect(",");
                items.add(value());
            }
            return items;
        }

        Map<String, Json> object() {
            Map<String, Json> fields = new HashMap<>();
            while (!take("}")) {
                if (!fields.isEmpty()) expect(",");
                expect("\"");
                String name = text();
                expect(":");
                fields.put(name, value());
            }
            return fields;
        }

        double number() {
            int start = at;
            while (at < source.length() && "+-.0123456789eE".indexOf(source.charAt(at)) >= 0) at++;
            if (at == start) throw error("a value");
            return Double.parseDouble(source.substring(start, at));
        }

        /** Reads a string whose opening quotation mark has been taken. */
        String text() {
            StringBuilder text = new StringBuilder();
            for (char letter = next(); letter != '"'; letter = next()) text.append(letter == '\\' ? escaped() : letter);
            return text.toString();
        }

        char escaped() {
            char letter = next();
            if (letter == 'u') return (char) Integer.parseInt("" + next() + next() + next() + next(), 16);
            int escape = "\"\\/bfnrt".indexOf(letter);
            if (escape < 0) throw error("an escape");
            return "\"\\/\b\f\n\r\t".charAt(escape);
        }

        char next() {
            if (at == source.length()) throw error("more");
            return source.charAt(at++);
        }

        void skipSpace() {
            while (at < source.length() && source.charAt(at) <= ' ') at++;
        }

        boolean take(String word) {
            skipSpace();
            if (!source.startsWith(word, at)) return false;
            at += word.length();
            return true;
        }

        void expect(String word) {
            if (!take(word)) throw error(word);
        }

        IllegalArgumentException error(String wanted) {
            return new IllegalArgumentException("bad JSON: expected " + wanted + " at character " + at);
        }
    }
}

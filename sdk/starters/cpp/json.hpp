// A reader of JSON. A missing field is null, and asking a value for the wrong type throws.
#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

class Json {
public:
    static Json parse(std::string_view source) {
        Json value = read_value(source);
        skip_space(source);
        if (!source.empty()) fail("the end", source);
        return value;
    }

    bool is_null() const { return type_ == Type::Null; }
    bool boolean() const { return as(Type::Boolean, "true or false").number_ != 0; }
    double number() const { return as(Type::Number, "a number").number_; }
    int integer() const { return static_cast<int>(number()); }
    // For `game` and `seed`, which do not fit an int.
    long long long_integer() const { return static_cast<long long>(number()); }
    const std::string& text() const { return as(Type::Text, "a string").text_; }
    const std::vector<Json>& items() const { return as(Type::List, "a list").items_; }

    const Json& operator[](std::string_view name) const {
        static const Json null;
        for (size_t index = 0; index < names_.size(); index++)
            if (names_[index] == name) return items_[index];
        return null;
    }

private:
    enum class Type { Null, Boolean, Number, Text, List, Object };
    // The readers take what they read off the front of this.
    using Rest = std::string_view;

    Type type_ = Type::Null;
    double number_ = 0;
    std::string text_;
    std::vector<std::string> names_;  // An object's, one for each of items_.
    std::vector<Json> items_;

    const Json& as(Type type, const char* wanted) const {
        if (type_ != type) throw std::runtime_error(std::string("this JSON value is not ") + wanted);
        return *this;
    }

    [[noreturn]] static void fail(std::string_view wanted, Rest rest) {
        const std::string place(rest.substr(0, 40));
        throw std::runtime_error("bad JSON: expected " + std::string(wanted) + " at: " + place);
    }

    static void skip_space(Rest& rest) {
        while (!rest.empty() && (rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r' || rest[0] == '\n'))
            rest.remove_prefix(1);
    }

    static bool take(Rest& rest, std::string_view word) {
        skip_space(rest);
        if (rest.substr(0, word.size()) != word) return false;
        rest.remove_prefix(word.size());
        return true;
    }

    static void expect(Rest& rest, std::string_view word) {
        if (!take(rest, word)) fail(word, rest);
    }

    static char next(Rest& rest) {
        if (rest.empty()) fail("more", rest);
        const char letter = rest[0];
        rest.remove_prefix(1);
        return letter;
    }

    static Json read_value(Rest& rest) {
        Json value;
        if (take(rest, "\"")) {
            value.type_ = Type::Text;
            value.text_ = read_text(rest);
        } else if (take(rest, "[")) {
            value.type_ = Type::List;
            while (!take(rest, "]")) {
                if (!value.items_.empty()) expect(rest, ",");
                value.items_.push_back(read_value(rest));
            }
        } else if (take(rest, "{")) {
            value.type_ = Type::Object;
            while (!take(rest, "}")) {
                if (!value.items_.empty()) expect(rest, ",");
                expect(rest, "\"");
                value.names_.push_back(read_text(rest));
                expect(rest, ":");
                value.items_.push_back(read_value(rest));
            }
        } else if (const bool truth = take(rest, "true"); truth || take(rest, "false")) {
            value.type_ = Type::Boolean;
            value.number_ = truth;
        } else if (!take(rest, "null")) {
            value.type_ = Type::Number;
            value.number_ = read_number(rest);
        }
        return value;
    }

    static double read_number(Rest& rest) {
        const std::string digits(rest.substr(0, rest.find_first_not_of("+-.0123456789eE")));
        char* end;
        const double number = std::strtod(digits.c_str(), &end);
        if (digits.empty() || *end) fail("a value", rest);
        rest.remove_prefix(digits.size());
        return number;
    }

    // Reads a string whose opening quotation mark has been taken.
    static std::string read_text(Rest& rest) {
        std::string text;
        for (char letter; (letter = next(rest)) != '"';) {
            if (letter != '\\') {
                text += letter;
            } else if ((letter = next(rest)) == 'u') {
                append_utf8(text, read_code_point(rest));
            } else {
                const size_t escape = std::string_view("\"\\/bfnrt").find(letter);
                if (escape == Rest::npos) fail("an escape", rest);
                text += "\"\\/\b\f\n\r\t"[escape];
            }
        }
        return text;
    }

    static unsigned read_hex(Rest& rest) {
        const std::string digits{next(rest), next(rest), next(rest), next(rest)};
        if (digits.find_first_not_of("0123456789abcdefABCDEF") != Rest::npos) fail("four hex digits", digits);
        return static_cast<unsigned>(std::strtoul(digits.c_str(), nullptr, 16));
    }

    // A code point above U+FFFF comes as two escapes.
    static unsigned read_code_point(Rest& rest) {
        const unsigned first = read_hex(rest);
        if (first < 0xD800 || first > 0xDBFF) return first;
        expect(rest, "\\u");
        return 0x10000 + ((first & 0x3FF) << 10) + (read_hex(rest) & 0x3FF);
    }

    static void append_utf8(std::string& text, unsigned code) {
        static const unsigned leads[] = {0x00, 0xC0, 0xE0, 0xF0};
        int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        text += static_cast<char>(leads[following] | code >> 6 * following);
        while (following--) text += static_cast<char>(0x80 | (code >> 6 * following & 0x3F));
    }
};

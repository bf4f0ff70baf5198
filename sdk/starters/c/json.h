// Reads the arena's JSON lines in place. They are well formed, and have no space outside strings.
// A value is a pointer to its first character, so atoi and atof read numbers. NULL is a missing value.
#pragma once

#include <stdbool.h>
#include <string.h>

typedef const char *Json;

// Returns the character after a value.
static inline const char *json_end(Json value) {
    int depth = 0;
    for (; *value && (depth || !strchr(",:]}", *value)); value++) {
        if (*value == '[' || *value == '{') depth++;
        if (*value == ']' || *value == '}') depth--;
        if (*value == '"')
            while (*++value != '"') value += *value == '\\';
    }
    return value;
}

// for (Json item = json_first(list); item; item = json_next(item))
static inline Json json_first(Json list) { return list && *list == '[' && list[1] != ']' ? list + 1 : NULL; }

static inline Json json_next(Json item) {
    const char *end = json_end(item);
    return *end == ',' ? end + 1 : NULL;
}

static inline Json json_at(Json list, int index) {
    Json item = json_first(list);
    while (item && index--) item = json_next(item);
    return item;
}

// Whether a value is this string.
static inline bool json_is(Json value, const char *text) {
    size_t length = strlen(text);
    return value && *value == '"' && !strncmp(value + 1, text, length) && value[length + 1] == '"';
}

// Returns an object's field, or NULL if it is missing or null.
static inline Json json_get(Json object, const char *name) {
    Json key = object && *object == '{' && object[1] != '}' ? object + 1 : NULL;
    while (key) {
        Json value = json_end(key) + 1;
        if (json_is(key, name)) return *value == 'n' ? NULL : value;
        key = json_next(value);
    }
    return NULL;
}

// Returns a string's characters, which end at a quotation mark.
static inline const char *json_text(Json string) { return string + 1; }

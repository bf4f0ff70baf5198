// An action's text in parts: "play 4 4" has the kind "play" and two args.
#pragma once

#include <string>
#include <vector>

struct Action {
    std::string kind;
    std::vector<std::string> args;

    explicit Action(const std::string& text) {
        for (char letter : text) {
            if (letter == ' ') args.emplace_back();
            else (args.empty() ? kind : args.back()) += letter;
        }
    }
};

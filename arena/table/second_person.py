"""Turns what the engine says about a seat into words for the person who sits there."""

import re
from typing import Final

_IRREGULAR: Final = {"is": "are", "has": "have", "was": "were", "does": "do", "goes": "go", "buries": "bury"}
_VERB: Final = r"[a-z-]+s\b"
_FURTHER_VERB: Final = re.compile(r"(\band (?:so )?)(is|has|does|holds|keeps|loses|wins|takes|gets|pays|plays|leads)\b")


def _plain(verb: str) -> str:
    return _IRREGULAR.get(verb) or (verb[:-2] if verb.endswith(("sses", "zes")) else verb[:-1])


def addressed(text: str, mark: str) -> str:
    """Say "you" wherever the text has `mark`, and make the verbs agree."""
    return " ".join(_sentence(sentence, mark) for sentence in re.split(r"(?<=\.) ", text))


def _sentence(text: str, mark: str) -> str:
    subject = rf"({re.escape(mark)}(?:, alone,)? )({_VERB})"
    text = re.sub(subject, lambda found: found[1] + _plain(found[2]), text.replace(f"{mark}'s", "your"))
    if text.startswith(mark):
        text = "You" + _FURTHER_VERB.sub(lambda found: found[1] + _plain(found[2]), text.removeprefix(mark))
    return text.replace(mark, "you")

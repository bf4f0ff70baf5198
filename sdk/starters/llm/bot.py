"""A bot that asks a language model, at any endpoint that speaks OpenAI's API. The prompt is yours to improve.

export OPENAI_BASE_URL=http://127.0.0.1:8080/v1 OPENAI_MODEL=NAME    and OPENAI_API_KEY, if it needs one
arena play sheepshead:hands=1 . --deals 2 --turn-seconds 60          fifty turns or so
arena bot connect . --variant LADDER                                 play on a ladder with a slow clock
"""

import os
import sys

import openai
from reading import UnusableError, read_action, without_thinking

from arena_sdk import Bot, Turn, params, run

INSTRUCTIONS = """\
You are an expert card player. Play to get the highest score.

{rules}

Give your reasons in one or two sentences. Then end with a line of this form:
Action: <one of the legal actions>"""


class EndpointError(Exception):
    """The endpoint gave no reply. The bot forfeits, since playing on at random would hide that."""


class ModelBot(Bot):
    def __init__(self) -> None:
        self.settings = params(model="", concurrency=8, max_tokens=2000, timeout=120.0)
        self.concurrency = self.settings["concurrency"]
        self.model = self.settings["model"] or required("OPENAI_MODEL", "the model's name")
        self.key = os.environ.get("OPENAI_API_KEY", "").strip()
        # With no address, the library would choose OpenAI's. A redirect could lead to another host too.
        self.client = openai.AsyncOpenAI(
            base_url=required("OPENAI_BASE_URL", "the endpoint's address, such as http://127.0.0.1:8080/v1"),
            api_key=self.key or "none",
            timeout=self.settings["timeout"],
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )

    async def act(self, turn: Turn) -> str:
        messages = [
            {"role": "system", "content": INSTRUCTIONS.format(rules=turn.variant.rules_text)},
            {"role": "user", "content": turn.text},
        ]
        for label in ("", "(Second try.) "):
            reply = await self.ask(messages)
            try:
                action = read_action(reply, turn)
            except UnusableError as error:
                print(f"{label}Unusable: {error} The reply ended {reply[-80:]!r}", file=sys.stderr)
                again = f"{error} Give one short reason, then `Action:` and one of these:\n" + "\n".join(turn.legal)
                messages += [{"role": "assistant", "content": reply or "..."}, {"role": "user", "content": again}]
            else:
                turn.attach_note(label + reply)
                return action
        turn.attach_note(f"(Played at random, after two unusable replies.) {reply}")
        return turn.rng.choice(turn.legal)

    async def ask(self, messages: list) -> str:
        try:
            completion = await self.client.chat.completions.create(
                model=self.model, messages=messages, max_completion_tokens=self.settings["max_tokens"]
            )
        except openai.APIError as error:  # The library has tried again already, where that might help.
            cause = self.without_key(f"{error} {error.__cause__ or ''}").strip()
            raise EndpointError(f"{remedy(error)} {cause:.300}") from None
        if not getattr(completion, "choices", None):
            raise EndpointError("The reply is not a chat completion. Check OPENAI_BASE_URL, which often ends in /v1.")
        choice = completion.choices[0]
        reply = without_thinking(self.without_key(choice.message.content or ""))
        if not reply and choice.finish_reason == "length":
            print("The model was cut off before it replied. Raise max_tokens in bot.toml.", file=sys.stderr)
        return reply

    def without_key(self, text: str) -> str:
        """Some endpoints quote the key in their errors, and a log or a note may be passed on."""
        return text.replace(self.key, "[key]") if len(self.key) >= 8 else text  # A shorter one is a placeholder.


def required(variable: str, what: str) -> str:
    return os.environ.get(variable, "").strip() or sys.exit(f"Set {variable} to {what}.")


def remedy(error: openai.APIError) -> str:
    if isinstance(error, openai.APITimeoutError):
        return "Raise timeout, or lower concurrency, in bot.toml."
    if isinstance(error, openai.APIConnectionError):
        return "Check OPENAI_BASE_URL, and that the endpoint is running."
    if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
        return "Check OPENAI_API_KEY."
    if isinstance(error, openai.RateLimitError):
        return "Lower concurrency in bot.toml, or check your quota."
    return "Check OPENAI_BASE_URL and the model's name."


if __name__ == "__main__":
    run(ModelBot)

from arena_sdk import Bot, Turn, run


class MyBot(Bot):
    def act(self, turn: Turn) -> str:
        return turn.legal[0]


if __name__ == "__main__":
    run(MyBot)

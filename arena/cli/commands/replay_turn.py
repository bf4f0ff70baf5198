"""`arena replay turn`: puts a recorded turn to a local bot again."""

import sys
import tempfile
import traceback
import warnings
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

import arena_sdk
from arena.cli.local.bots import prepare
from arena.cli.options import JsonFlag, set_environment
from arena.cli.rendering.output import note, print_json, say
from arena.games.checking import check_record
from arena.games.errors import ArenaError
from arena.games.game import Scene
from arena.games.records import MAX_FILE_BYTES, Record, read_record_file
from arena.games.text import read_bytes
from arena.hosting.bundles.parameters import overridden, parameter_environment
from arena.hosting.sandbox.detection import NO_SANDBOX
from arena.hosting.sandbox.jobs import PACKAGES
from arena.protocol.scenes import position_lines
from arena.settings import load_settings
from arena_sdk import debugging
from arena_sdk.programs import split_source
from arena_sdk.training import is_house


def replay_turn(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Records, as `arena compare` saves them.")],
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A Python bot's folder, file or archive, or a house bot.")],
    action: Annotated[int, typer.Option(min=1, help="The action's number, from 1 at the start of the hand.")],
    game: Annotated[int, typer.Option(min=1, help="Which game of the file.")] = 1,
    hand: Annotated[int, typer.Option(min=1, help="Which hand of the game.")] = 1,
    as_json: JsonFlag = False,
) -> None:
    """Put a recorded turn to a Python bot again, in this process, so that breakpoint() and debuggers work."""
    if str(file) == "-" or file.is_fifo():  # It is read twice.
        piped = context.with_resource(tempfile.NamedTemporaryFile())  # noqa: SIM115
        piped.write(read_bytes(Path("/dev/stdin") if str(file) == "-" else file, MAX_FILE_BYTES))
        piped.flush()
        file = Path(piped.name)
    script = _script_of(context, bot)
    with redirect_stdout(sys.stderr if as_json else sys.stdout), warnings.catch_warnings(), _bot_errors(bot):
        warnings.showwarning = lambda message, *_, **__: note(str(message))
        asked, answer, recorded, earlier, changed = debugging.replay_turn(
            file, script, game=game, hand=hand, action=action
        )
    if as_json:
        question = {"seat": asked.seat, "seed": asked.seed, "legal": asked.legal, "view": asked.view.to_dict()}
        print_json(
            {**question, "answer": answer, "recorded": recorded, "earlier_turns": earlier, "earlier_changed": changed}
        )
        return
    say(f"Game {game}, hand {hand}, before action {action}, as seat {asked.seat} saw it:")
    say("\n".join(position_lines(_scene_before(file, game, hand, action, asked.seat))))
    say(f"Seat {asked.seat} may choose: {', '.join(asked.legal)}")
    say(f"{bot} chooses {answer}" + (", as in the record." if answer == recorded else f"; the record has {recorded}."))
    if changed:
        say(f"It would also have chosen otherwise in {changed} of its {earlier} earlier turns.")


def _scene_before(file: Path, game: int, hand: int, action: int, seat: int) -> Scene:
    record = next(islice(read_record_file(file), game - 1, None))
    assert isinstance(record, Record), "replay_turn has read it"
    state, index = record.variant.start(record.deal()), sum(len(each.actions) for each in record.hands[: hand - 1])
    for earlier in check_record(record).actions[: index + action - 1]:
        state.apply(earlier)
    return state.scene(seat)


def _script_of(context: typer.Context, bot: str) -> str | Path:
    """Return the author's own file where there is one, since that is where the breakpoints are."""
    path, given = split_source(bot)
    source = Path(path)
    if is_house(bot) or (source.suffix.lower() == ".py" and source.is_file()):
        set_environment(context, parameter_environment(overridden((), given)))
        return path
    built = prepare(bot, NO_SANDBOX, load_settings())
    set_environment(context, parameter_environment(built.program.params))
    interpreter, *words = built.manifest.run
    scripts = [word for word in words if not word.startswith("-")]
    if not Path(interpreter).name.startswith("python") or len(scripts) != 1 or not scripts[0].endswith(".py"):
        raise ArenaError(
            f"{bot} is started by `{' '.join(built.manifest.run)}`, but only a Python script can be run in this "
            "process. Give the path of the script, or read the game with `arena replay show`."
        )
    sys.path.insert(0, packages := str(built.program.folder / PACKAGES))
    context.call_on_close(lambda: sys.path.remove(packages) if packages in sys.path else None)
    own = source / scripts[0]
    return own if own.is_file() else built.program.folder / scripts[0]


@contextmanager
def _bot_errors(bot: str) -> Iterator[None]:
    """Print the traceback of a bot's exception without the CLI's and the SDK's frames."""
    try:
        yield
    except BdbQuit:
        raise typer.Exit(1) from None
    except Exception as error:
        report = traceback.TracebackException.from_exception(error)
        cli, sdk = Path(__file__).parents[1], Path(arena_sdk.__file__).parent
        shown = [frame for frame in report.stack if not _is_in(frame, cli, sdk)]
        bot_ran = any(not _is_in(frame, cli.parent) for frame in shown)
        if isinstance(error, ArenaError) and (not bot_ran or _is_in(report.stack[-1], sdk)):
            raise
        report.stack = traceback.StackSummary.from_list(shown)
        note("".join(report.format()).rstrip())
        raise ArenaError(f"{bot} raised {type(error).__name__}.") from None


def _is_in(frame: traceback.FrameSummary, *folders: Path) -> bool:
    """Return whether the frame is in one of the folders, or in the standard library's code that runs a script."""
    path = Path(frame.filename)
    return path.name in ("contextlib.py", "runpy.py", "<frozen runpy>") or any(map(path.is_relative_to, folders))

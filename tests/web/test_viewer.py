"""The replay viewer in real Chromium: under `arena watch`, as a saved page, and on the site."""

import json
import re
import subprocess
from itertools import combinations
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from arena.games.checking import check_record
from arena.games.records import parse_record
from arena.games.replay import frames
from arena.viewer.watching import RecordViewer, saved_page
from tests.api.test_lobby import Stream
from tests.harness import Shell, stop, write_bot
from tests.viewer.recorded import as_sent, log_of, recorded, viewed, winning_seat
from tests.web.cast import BOT, MARKUP, first_match, number

expect.set_options(timeout=60_000)

SHEEPSHEAD, DOGFIGHT, CROWDED, FIRST_ROTATION = 1, 2, 3, 4
"""Games of the watched file."""
EVENTFUL_SPECS = ("sheepshead:blitz=true,rap=true,hands=2", "dogfight:jump_in=true,hands=2,turn_limit=40")
CROWDED_SPEC = "dogfight:decks=2,hands=2,jump_in=true,players=8,turn_limit=50,power.4=skip,power.5=reverse"
PHONE = {"width": 375, "height": 700}
FRAIL = f"""
    assert turn.seat != 2 or len(turn.view.hand) > 4
    turn.attach_note({MARKUP!r})
    return turn.legal[0]
"""


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    """`arena watch` on three random games, and then on the rotations of a deal that `arena play` recorded."""
    folder = tmp_path_factory.mktemp("watched")
    shell, file = Shell(folder / "home"), folder / "games.jsonl"
    bot = write_bot(folder, "frail", FRAIL)
    said = shell.run("play", "sheepshead:hands=2", bot, "house:random", "--deals", 1, "--seed", 1, "--record", file)
    assert f"arena watch {file}" in said.stdout
    crowd = recorded(CROWDED_SPEC, bots=["house:heuristic"] * 7 + ["a-bot-with-a-name-of-forty-characters-ok"])
    games = [*(recorded(spec, seed=1) for spec in EVENTFUL_SPECS), crowd]
    file.write_text("".join(json.dumps(game.to_json()) + "\n" for game in games) + file.read_text())
    process = shell.spawn("watch", file, "--no-browser", stdout=subprocess.PIPE, text=True)
    try:
        address = process.stdout.readline().strip()
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", address)
        records = [None, *map(json.loads, file.read_text().splitlines())]
        yield SimpleNamespace(address=address, shell=shell, file=file, records=records)
    finally:
        stop(process)


@pytest.fixture
def tab(browser, watched):
    tab, troubles = browser.new_page(base_url=watched.address, reduced_motion="reduce"), []
    tab.on("pageerror", troubles.append)
    tab.on("console", lambda message: "Content Security Policy" in message.text and troubles.append(message.text))
    yield tab
    tab.close()
    assert not troubles


def visit(tab, address):
    tab.goto(address)
    expect(tab.locator("#move")).to_contain_text("/")


def expect_step(tab, step):
    expect(tab.locator("#move")).to_have_text(re.compile(f"^{step} /"))


def hidden_cards(tab):
    return tab.locator('.hand [data-card="??"]')


def as_written(line):
    """Return narration, or the page's text, without what the page does to cards and signs."""
    plain = line.translate(str.maketrans("♣♠♥♦−", "CSHD-", "\ufe0e"))
    return plain.replace("10", "T")


@pytest.mark.parametrize("game", [SHEEPSHEAD, DOGFIGHT])
def test_stepping_through_a_game_tells_every_event(tab, game):
    shown = viewed(EVENTFUL_SPECS[game - 1], seed=1)
    events = [event for _, event in log_of(shown)]
    assert game != DOGFIGHT or {"exchange", "give"} <= {event.kind for event in events}
    visit(tab, f"/?game={game}")
    told = tab.evaluate("""() => Array.from({ length: Number(scrub.max) + 1 }, () => {
        const lines = [...commentary.children].map((line) => line.textContent);
        forward.click();
        return lines;
    }).flat()""")
    assert [*map(as_written, told)] == [as_written(shown.variant.narrate(event, shown.names)) for event in events]
    expect(tab.locator("#result thead")).to_contain_text(shown.variant.score_units.total)


def test_a_seat_counts_its_moves_without_gaps_and_old_links_find_their_move(tab):
    moves = [move for move, *_ in as_sent(viewed(EVENTFUL_SPECS[0], seed=1), 2)["frames"]]
    step = next(step for step, move in enumerate(moves) if move != step)
    visit(tab, f"/?game={SHEEPSHEAD}&seat=2#move-{moves[step]}")
    expect(tab.locator("#move")).to_have_text(f"{step} / {len(moves) - 1}")
    expect(tab).to_have_url(re.compile(f"seat=2#step-{step}$"))
    tab.select_option("#view", "")
    expect(tab).to_have_url(re.compile(f"#move-{moves[step]}$"))


def test_back_restores_the_view_and_the_move_and_a_failed_view_is_not_claimed(tab):
    visit(tab, f"/?game={SHEEPSHEAD}#move-20")
    tab.locator("#story a").nth(3).click()
    expect_step(tab, 17)
    tab.select_option("#view", "1")
    expect(hidden_cards(tab).first).to_be_visible()
    for step in (17, 20):
        tab.go_back()
        expect(hidden_cards(tab)).to_have_count(0)
        expect_step(tab, step)
        expect(tab.locator("#view")).to_have_value("")

    tab.route("**/frames*", lambda route: route.abort())
    tab.select_option("#view", "1")
    expect(tab.locator("#trouble")).to_contain_text("That view cannot be shown")
    expect(tab.locator("#view")).to_have_value("")
    assert "seat=" not in tab.url


def test_keys_work_after_a_click_and_the_address_follows_at_full_speed(tab):
    tab.clock.install()
    visit(tab, f"/?game={SHEEPSHEAD}")
    tab.locator("#forward").click()
    tab.keyboard.press("Space")
    expect(tab.locator("#play")).to_have_attribute("aria-pressed", "true")
    tab.keyboard.press("Home")
    tab.locator("#speed").click()
    tab.keyboard.press("Escape")
    tab.keyboard.press("ArrowRight")
    expect_step(tab, 1)
    expect(tab.locator("#speed")).to_have_value("1")

    visit(tab, f"/?game={DOGFIGHT}")
    tab.select_option("#speed", "10")
    tab.evaluate("play.click()")
    for _ in range(4):
        tab.clock.run_for(500)
        shown, linked = tab.evaluate("[scrub.valueAsNumber, Number(location.hash.split('-')[1])]")
        assert shown - linked <= 4
    assert linked > 4


def test_the_winner_of_a_trick_and_the_known_cards_of_others_are_marked(tab, watched):
    record = parse_record(watched.records[SHEEPSHEAD])
    shown = frames(record.variant, record.deal(), record.actions())
    move, frame = next(
        (move, frame)
        for move, frame in enumerate(shown)
        if "takes trick" in frame.lines[-1] and winning_seat(frame.scene) != frame.mover
    )
    visit(tab, f"/?game={SHEEPSHEAD}#move-{move}")
    (card,) = dict(frame.scene.seats[winning_seat(frame.scene)].piles)["played"]
    expect(tab.locator(".card.winning")).to_have_attribute("data-card", card)

    visit(tab, f"/?game={DOGFIGHT}&seat=0#step-30")
    expect(tab.locator(".card.known").first).to_be_visible()
    expect(tab.locator(".bottom .card.known")).to_have_count(0)
    expect(tab.locator(".felt-legend")).to_contain_text("Known to this seat")


@pytest.mark.parametrize("size", [PHONE, {"width": 1280, "height": 720}], ids=["phone", "desktop"])
def test_nothing_is_cut_off_or_covered(tab, size):
    tab.set_viewport_size(size)
    for address in (f"/?game={CROWDED}&seat=0#hand-2-0", f"/?game={SHEEPSHEAD}#hand-1-99"):
        visit(tab, address)
        cut = tab.locator("html, #commentary, .name, .standing, .plate").evaluate_all(
            """all => all.filter(each => each.scrollWidth > each.clientWidth + 1
                || (each.tagName !== "HTML" && each.scrollHeight > each.clientHeight + 3))
                .map(each => each.outerHTML)"""
        )
        assert not cut
        felt, controls = tab.locator(".felt").bounding_box(), tab.locator(".controls").bounding_box()
        assert controls["y"] >= felt["y"] + felt["height"]


def test_a_forfeit_is_marked_and_notes_are_text_at_their_move(tab, watched):
    game, record = next((game, each) for game, each in enumerate(watched.records) if each and "faults" in each)
    (fault,) = record["faults"]
    visit(tab, f"/?game={game}#action-{fault['when']}")
    expect(tab.locator("#warnings")).to_contain_text("frail forfeited the match: it crashed, in this game")
    expect(tab.locator("#commentary")).to_contain_text("and forfeits. Its stand-in takes over. stand-in for frail ")
    expect(tab.locator(".seat.forfeited .name")).to_have_text("stand-in for frail")
    expect(tab.locator("#bot-note")).to_be_hidden()

    tab.locator("#story .noted").first.click()
    expect(tab.locator("#bot-note")).to_have_text(f"Note by frail{MARKUP}")
    expect(tab.locator(".seat.forfeited")).to_have_count(0)


def compare_two_rotations(tab, watched):
    """Go from the first rotation, in seat 1's view, to the second beside it, and on to the end."""
    own, rival = watched.records[FIRST_ROTATION : FIRST_ROTATION + 2]
    tab.select_option("#beside", str(FIRST_ROTATION + 1))
    expect(tab.locator(".felt")).to_have_count(2)
    scores = [*map(number, tab.locator("#difference .score").all_inner_texts())]
    assert scores == [own["scores"][1], rival["scores"][1]]
    first, second = tab.locator("#difference .choice").all_inner_texts()
    assert first != second
    hand = int(tab.locator("#difference h2 a").inner_text().split()[-1])
    points = check_record(parse_record(own)).to_json()["hands"][hand - 1]["points"][1]
    told = re.search(r"scored (\S+) in the game \(game points in this hand: (\S+)\)", tab.inner_text("#difference"))
    assert [*map(number, told.groups())] == [own["scores"][1], points]
    tab.keyboard.press("]")
    for commentary in ("#commentary", "#commentary-beside"):
        expect(tab.locator(commentary)).to_contain_text("Hand 2")
    tab.keyboard.press("End")
    expect(tab.locator('[data-part="result"]:visible')).to_have_count(2)


def test_a_game_is_chosen_from_the_file_and_another_rotation_keeps_seat_and_place(tab, watched):
    tab.goto("/")
    tab.locator(f'a[href="/?game={FIRST_ROTATION + 1}&seat=1"]').click()
    expect_step(tab, 0)
    for key in ("]", "ArrowRight", "ArrowRight"):
        tab.keyboard.press(key)
    tab.locator("#rotations a").first.click()
    expect(tab).to_have_url(re.compile(f"game={FIRST_ROTATION}&seat=1#step-"))
    expect(tab.locator("#story li").nth(2)).to_contain_text("Hand 2")
    compare_two_rotations(tab, watched)


def test_a_saved_page_needs_no_other_file(tab, watched, tmp_path):
    saved, asked = tmp_path / "game.html", []
    watched.shell.run("watch", watched.file, "--game", FIRST_ROTATION + 2, "--save", saved)
    tab.on("request", lambda request: asked.append(request.url))
    visit(tab, saved.as_uri())
    tab.select_option("#view", "1")
    expect(hidden_cards(tab).first).to_be_visible()
    tab.locator("#rotations a").first.click()
    expect(tab).to_have_url(re.compile(f"game={FIRST_ROTATION}&seat=1#step-0"))
    compare_two_rotations(tab, watched)
    assert all(url.startswith((saved.as_uri(), "data:", "blob:")) for url in asked)


def test_a_review_leads_from_a_bot_to_its_dearest_decision(page, played, web):
    page.goto("/login")
    page.get_by_label("Your token").fill(played.admin_token)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Sign out").wait_for()
    page.goto(f"/bots/{BOT}")
    page.get_by_role("link", name="Review").click()
    page.get_by_role("button", name="Review its latest matches").click()
    expect(page.locator("#verdict")).to_be_visible(timeout=240_000)
    review = played.json("bot", "review", BOT)
    (worst, *_), (dearest, *_) = review["phases"], review["decisions"]
    expect(page.locator("#phases thead")).to_contain_text("Cost a game")
    expect(page.locator("#phases tbody tr").first).to_contain_text(
        re.compile(f"{worst['phase']}.*{worst['loss']:.3f}", re.S)
    )
    page.get_by_role("link", name="See decision 1", exact=True).click()
    expect(page.locator("#mark")).to_contain_text(f"This took {dearest['loss']:.2f} ")
    assert as_written(page.locator("#mark > b").inner_text()) == as_written(f"Better: {dearest['better']}")
    assert web.get(f"{page.url.partition('?')[0]}/frames").json()["marks"] == {}
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#mark")).to_be_hidden()

    path = f"/matches/{first_match(played, 'sheepshead').id}/games/0/0"
    assert "rotations 0 to 4" in web.get(f"{path}?seat=0&beside=5").text


def test_a_match_with_a_remote_bot_is_replayed_and_its_notes_go_to_its_owner_alone(browser, arena):
    token = arena.add_user("ann")
    stream = Stream(arena, token, "far")
    stream.play_on()
    try:
        started = arena.admin.start_tournament("sheepshead", bots=["far", "house:random"], deals=2)
        arena.admin.wait_for_tournament(started.id)
    finally:
        stream.hang_up()
    (match,) = arena.admin.matches(tournament=started.id)
    tab, path = browser.new_page(base_url=arena.web), f"/matches/{match.id}/games/1/3"
    record = tab.request.get(f"/api/v1{path}").json()
    visit(tab, path)
    hands = tab.locator(".hand").evaluate_all("all => all.map(hand => [...hand.children].map(c => c.dataset.card))")
    assert sorted(map(sorted, hands)) == sorted(map(sorted, record["hands"][0]["cards"]))
    tab.keyboard.press("End")
    assert [*map(number, tab.locator("#result b").all_inner_texts())] == sorted(record["scores"], reverse=True)
    expect(tab.locator("#beside")).to_be_hidden()
    assert "no two rotations had the same cards" in tab.request.get(f"{path}?seat=0&beside=1").text()
    assert tab.request.get(f"{path}/frames").json()["notes"] == {}

    tab.goto("/login")
    tab.get_by_label("Your token").fill(token)
    tab.keyboard.press("Enter")
    tab.get_by_role("button", name="Sign out").wait_for()
    visit(tab, f"{path}#hand-1-99")
    tab.locator("#story .noted").first.click()
    expect(tab.locator("#bot-note")).to_contain_text("Note by far")
    assert "no-store" in tab.request.get(f"{path}/frames").headers["cache-control"]
    tab.close()


@pytest.mark.parametrize("spec", ["whist", "auction", "dice-6:Players=9"])
def test_a_game_from_another_package_is_drawn_with_its_piles_apart(browser, site_packages, tmp_path, spec):
    site_packages.install_all()
    record = recorded(spec, seed=1)
    (tmp_path / "game.html").write_text(saved_page(RecordViewer([record], "Added"), 1))
    with browser.new_page() as tab:
        errors = []
        tab.on("pageerror", lambda error: errors.append(error))
        tab.goto((tmp_path / "game.html").as_uri())
        expect(tab.locator(".seat:visible")).to_have_count(record.variant.players)
        tab.keyboard.press("End")
        expect(tab.locator("#result")).to_be_visible()
        piles = [pile.bounding_box() for pile in tab.locator(".heap").all()]
        names = tab.locator(".heap").evaluate_all("piles => piles.map((pile) => pile.dataset.name)")
    assert errors == []
    assert names == {"whist": ["stock", "turned", "taken"], "auction": ["stock", "prize"]}.get(spec, [])
    for one, other in combinations(piles, 2):
        assert one["x"] + one["width"] <= other["x"] or abs(one["y"] - other["y"]) >= one["height"]

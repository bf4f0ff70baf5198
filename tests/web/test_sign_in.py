"""Signing in to a members-only contest, in real Chromium."""

import httpx
import pytest
from playwright.sync_api import expect

from arena_sdk import Client
from tests.web.cast import MARKUP

TEXT = f"# Rules\n\nBe **kind**. {MARKUP} [trap](javascript:alert(1)) ![pixel](https://example.org/p.png)"


@pytest.fixture(scope="module")
def course(played):
    played.admin.create_contest("course", variants=["shithead"], private=True, title=MARKUP, text=TEXT, contact=MARKUP)
    with Client(f"grpc://{played.local}", played.admin_token, contest="course") as organiser:
        yield organiser


def test_a_member_signs_in_reads_the_front_page_and_sees_a_void_arrive(browser, played, course):
    (member,), cup = course.add_users(["ann"]), course.start_tournament("shithead", rounds=2, deals=1, wait=True)
    page = browser.new_page(base_url=played.web)
    page.clock.install()
    assert page.goto(f"/c/course/tournaments/{cup.id}").status == 404
    page.get_by_role("main").get_by_role("link", name="Sign in").click()
    for token in ("arena_wrong", f" {member.token} "):
        page.get_by_label("Your token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert") if token == "arena_wrong" else page.locator("#key")).to_be_visible()
    (cookie,) = page.context.cookies()
    assert cookie["httpOnly"] and member.token not in cookie["value"]

    course.void(match=course.matches(tournament=cup.id)[0].id, reason=MARKUP)
    page.clock.run_for(11_000)
    expect(page.locator("main")).to_contain_text("2 of 2 matches, 1 of them void")
    expect(page.locator("#notes")).to_contain_text(MARKUP)

    page.locator("a.brand").click()
    expect(page.locator("#about strong")).to_have_text("kind")
    expect(page.locator("#contact")).to_contain_text(MARKUP)
    assert page.locator("#injected, #about img, a[href^=javascript]").count() == 0
    links = page.locator("header a, main a:not(#about a)").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    assert [link for link in links if not link.startswith("/c/course")] == []

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Your token")).to_be_visible()
    assert (
        httpx.get(f"{played.web}/c/course", cookies={cookie["name"]: cookie["value"]}, trust_env=False).status_code
        == 404
    )
    page.close()


def test_only_the_sites_own_form_signs_in_and_a_revoked_token_signs_out(played, course):
    form = {"token": course.add_users(["bob"])[0].token, "next": "//example.org"}
    with httpx.Client(base_url=played.web, trust_env=False) as web:
        for headers in ({}, {"Origin": "https://example.org"}, {"Sec-Fetch-Site": "same-site", "Origin": played.web}):
            assert web.post("/login", data=form, headers=headers).status_code == 403
        assert web.post("/login", data={"token": "x" * 100_000}, headers={"Origin": played.web}).status_code == 413
        assert web.post("/login", data=form, headers={"Origin": played.web}).headers["location"] == "/c/course/me"
        assert web.get("/c/course").status_code == 200
        course.revoke_user("bob")
        assert web.get("/c/course").status_code == 404

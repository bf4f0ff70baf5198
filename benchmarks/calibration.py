"""The simulations behind each variant's match length and the constants of arena.ratings.skill."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, islice, pairwise
from math import hypot, log, sqrt
from pathlib import Path
from random import Random
from statistics import NormalDist, fmean
from typing import Final

import numpy as np

from arena.games.game import Variant
from arena.games.variants import parse_spec
from arena.ratings.evidence import FRESH_DEAL_WORTH, Evidence
from arena.ratings.skill import CALIBRATED, NEW_SKILL, SETTLED_WEIGHT, Parameters, Skill, restart, update
from benchmarks.pools import (
    BOTS,
    CALIBRATION_SEED,
    HANDS,
    SPECS,
    Floats,
    Pool,
    cached,
    noisy,
    parse_arguments,
    play_deal,
    wrong_pairs,
)

VARIANTS: Final = ("sheepshead", "sheepshead-bid", "shithead", "shithead-trumps", "dogfight")
SURVEY_MATCHES: Final = 15
RUNS: Final = 40
LADDER_MATCHES: Final = 112
PLACEMENTS: Final = (1, 3, 5, 10, 20)


def survey(variant: Variant) -> Floats:
    """Return, by deal: the decisions, and the lead of a 0% over a 30% random bot in each rotation."""
    policies = [noisy(0), noisy(0.3)] + [noisy(0.15)] * (variant.players - 2)
    count = SURVEY_MATCHES * variant.match_deals
    deals = (play_deal(variant, policies, f"survey/{deal}", deal) for deal in range(count))
    return np.array([[deal.decisions, *(deal.scores[:, 0] - deal.scores[:, 1])] for deal in deals])


def report_variant(spec: str, folder: Path) -> None:
    variant = parse_spec(spec)
    rows = cached(folder, f"{spec}-survey", lambda: survey(variant))
    decisions, leads, deals = rows[:, 0].mean(), rows[:, 1:], variant.match_deals
    duplicate, fresh = leads.mean(axis=1).var(), leads.var() / variant.players
    lead, luck, worth = leads.mean(), sqrt(duplicate / deals), duplicate / fresh
    print(f"  {spec:16} {deals:5} {decisions * deals:9.0f} {lead:7.2f} {luck:6.2f} {worth:6.2f}")


def draw_matches(pool: Pool, seed: int, count: int, deals: int) -> list[Evidence]:
    rng = Random(seed)
    return [pool.resampled(table, deals, rng) for table in islice(pool.schedule(seed), count)]


def rate(matches: Sequence[Evidence], parameters: Parameters = CALIBRATED) -> tuple[dict[int, Skill], float]:
    """Return the skills, and the log loss of foretelling which of two bots ends each match ahead."""
    skills, losses = dict.fromkeys(range(BOTS), NEW_SKILL), []
    for evidence in matches:
        ranks = evidence.player_ranks()
        for first, second in combinations(sorted(ranks, key=ranks.__getitem__), 2):
            if ranks[first] < ranks[second]:
                ahead, behind = skills[first], skills[second]
                spread = hypot(ahead.sigma, behind.sigma, parameters.beta, parameters.beta)
                losses.append(-log(max(NormalDist().cdf((ahead.mu - behind.mu) / spread), 1e-12)))
        skills |= update(skills, evidence, parameters)
    return skills, fmean(losses)


def wrong(skills: dict[int, Skill]) -> float:
    return wrong_pairs([skills[bot].rating for bot in range(BOTS)])


def report_lengths(pool: Pool) -> None:
    print(f"  pairs wrong after {HANDS} hands, by the deals in a match")
    default = pool.variant.match_deals
    for deals in (max(default // 4, 1), default // 2, default, default * 2):
        runs = (draw_matches(pool, seed, pool.deals_a_run // deals, deals) for seed in range(RUNS))
        print(f"    {deals:4} {fmean(wrong(rate(run)[0]) for run in runs):5.2f}")


def report_parameters(pool: Pool) -> None:
    runs = [draw_matches(pool, seed, LADDER_MATCHES, pool.variant.match_deals) for seed in range(RUNS // 2)]
    ties = fmean(a == b for run in runs for match in run for a, b in pairwise(sorted(match.ranks())))
    print(f"  after {LADDER_MATCHES} matches: log loss, pairs wrong, sigma; {ties:.1%} of neighbours tie")
    trials = [("calibrated", CALIBRATED), ("the library's", Parameters(25 / 6, 25 / 300, 0.1))]
    for name, factors in (("beta", (0.5, 2)), ("tau", (0, 5, 25)), ("draw_probability", (0.2, 5))):
        trials += [(name, CALIBRATED._replace(**{name: getattr(CALIBRATED, name) * by})) for by in factors]
    for name, parameters in trials:
        ladders, losses = zip(*(rate(run, parameters) for run in runs), strict=True)
        values = " ".join(f"{value:6.3f}" for value in parameters)
        sigma = fmean(skill.sigma for skills in ladders for skill in skills.values())
        print(f"    {name:17} {values}   {fmean(losses):.4f} {fmean(map(wrong, ladders)):5.2f} {sigma:5.2f}")


def report_newcomers(pool: Pool) -> None:
    """Resubmit each bot to a settled ladder, and follow its rank."""
    errors, deals = defaultdict(list), pool.variant.match_deals
    for seed in range(RUNS // 2):
        rng = Random(-seed)
        settled, _ = rate(draw_matches(pool, seed, LADDER_MATCHES, deals))
        for bot in range(BOTS):
            skills = settled | {bot: restart(settled[bot])}
            tables = (table for table in pool.schedule(seed + RUNS) if bot in table)
            for played, table in enumerate(islice(tables, max(PLACEMENTS)), 1):
                skills |= update(skills, pool.resampled(table, deals, rng))
                errors[played].append(sum(other.rating > skills[bot].rating for other in skills.values()) - bot)
    print(f"  a resubmitted bot: within a place of its true rank, higher still (settled at {SETTLED_WEIGHT})")
    for played in PLACEMENTS:
        near, lucky = (fmean(abs(error) <= 1 for error in errors[played]), fmean(e < -1 for e in errors[played]))
        print(f"    after {played:2} matches {near:6.1%} {lucky:6.1%}")


def main() -> None:
    reports = {"lengths": report_lengths, "parameters": report_parameters, "newcomers": report_newcomers}
    folder, parts = parse_arguments(__doc__, ["variants", *reports])
    if "variants" in parts:
        print(f"A default match (target: within 10,000 decisions; a fresh deal counts {FRESH_DEAL_WORTH})")
        print("  variant          deals decisions    lead   luck  fresh")
        for spec in VARIANTS:
            report_variant(spec, folder)
    for spec in SPECS:
        for part in (name for name in reports if name in parts):
            print(spec)
            reports[part](Pool(spec, folder, CALIBRATION_SEED))


if __name__ == "__main__":
    main()

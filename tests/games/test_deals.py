"""Stored matches keep only a key, so the values pinned here must never change."""

from arena.games.deals import KeyedDeal, MatchDeals, key_hash, match_key, new_key

KEY = new_key("golden")


def order(deal, hand=0):
    return "".join(deal.shuffle(hand, "ABCDEFGHIJKL"))


def test_keys_are_derived_as_they_always_were():
    assert KEY.hex() == "2ae97b48ada5e7c6d2b2a2ce514be000f09d708fb746e0cdc605a87b30d84804"
    assert key_hash(KEY) == "29a8278b41ebb92f7a85eb38125588a05bfc41f6c7a48bdb21be222a63d2be89"
    assert match_key(KEY, 3).hex() == "4dec8e8423f527d7ace08d953c04b4833138f9fbc4783415d02019c1c9faf2c9"


def test_hands_are_shuffled_as_they_always_were():
    assert [order(KeyedDeal(KEY), hand) for hand in (0, 1)] == ["LABEDGFJKCIH", "CJDEIFKHGLBA"]


def test_a_match_deals_and_seats_as_it_always_did():
    match = MatchDeals(KEY, players=5)
    assert order(match.deal(2, 1)) == "HJBDFIELKAGC"
    assert [match.seating(2, rotation) for rotation in (0, 1)] == [[2, 4, 1, 0, 3], [4, 1, 0, 3, 2]]
    assert match.secret(2, 1, 4).hex() == "ba57bb6b4c4899d5f8819e74fbd691257b9a28f561218904b50b5646aa66d5a5"
    assert order(MatchDeals(KEY, players=5, fresh_attempt=1).deal(2, 1)) == "AGEKILJCFDBH"


def test_rotations_share_their_cards_unless_fresh_ones_are_asked_for():
    assert len({order(MatchDeals(KEY, 5).deal(0, rotation)) for rotation in range(5)}) == 1
    fresh = {order(MatchDeals(KEY, 5, attempt).deal(0, r)) for attempt in (0, 1) for r in range(5)}
    assert len(fresh) == 10


def test_a_deal_that_is_played_again_has_its_keys_cards_whatever_became_of_the_last_shuffle():
    match = MatchDeals(KEY, 5)
    for rotation, size in enumerate((52, 52, 32, 300)):
        deal, deck = match.deal(0, rotation), list(map(str, range(size)))
        for hand in (0, 1):
            assert deal.shuffle(hand, deck) == KeyedDeal(deal.key).shuffle(hand, deck)
            deal.shuffle(hand, deck).clear()


def test_a_key_without_a_seed_is_new_each_time():
    assert len(new_key()) == 32
    assert new_key() != new_key()

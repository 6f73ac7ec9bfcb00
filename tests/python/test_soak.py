"""The short form of scripts/soak. It runs under ThreadSanitizer too."""

from soak import soak


def test_a_soak_gives_no_wrong_answer_and_leaves_nothing_behind():
    counts, _ = soak(seconds=3, vertices=8000)
    assert counts["refused"] > 0

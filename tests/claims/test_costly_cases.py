from rsverify.claims import afford, at_most, by_effort, check, claim, integers, one_of


def up_to_two(*sizes):
    @claim("mine.small", size=one_of(*sizes))
    def small(size):
        """The size is at most 2."""
        afford(size <= by_effort(2, 3, 3))
        return at_most(size, 2)

    return small


def test_a_costly_case_is_counted_as_untested_and_blocks_a_proof():
    result = check(up_to_two(1, 2, 3), effort="quick")
    assert result.verdict == "tested"
    assert result.evidence.counts == {"informative": 2, "too costly at this effort": 1}


def test_a_higher_effort_reaches_the_costly_case():
    assert check(up_to_two(1, 2, 3), effort="standard").verdict == "refuted"


def test_nothing_but_costly_cases_is_undecided():
    result = check(up_to_two(3, 4), effort="quick")
    assert result.verdict == "undecided"
    assert "too costly" in result.evidence.summary


def test_the_provers_do_not_take_the_limit_for_a_hypothesis():
    @claim("mine.hidden", size=integers(at_least=1, at_most=10**9))
    def hidden(size):
        """False at one size only, which is passed over."""
        distance = (size - 987_654_321) ** 2
        afford(distance >= 1)
        return at_most(1, distance)

    assert check(hidden, effort="quick").verdict == "tested"

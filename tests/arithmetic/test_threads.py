"""One thread's precision does not disturb another's."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from fractions import Fraction as F

import pytest
from flint import ctx

from rsverify.arithmetic import expm1, log, precision
from rsverify.arithmetic.multiprecision import mpmath_numbers
from rsverify.arithmetic.working_precision import working_bits
from rsverify.mdp import instances
from rsverify.planning import solve


@pytest.fixture
def frequent_switches():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


def test_blocks_that_end_out_of_order_restore_the_precision():
    mine, theirs = ExitStack(), ExitStack()
    with ThreadPoolExecutor(1) as other:
        mine.enter_context(precision(500))
        other.submit(theirs.enter_context, precision(100)).result()
        assert log(2).is_settled(140)
        assert (working_bits(), other.submit(working_bits).result()) == (500, 100)
        mine.close()
        assert (working_bits(), ctx.prec) == (53, 100)
        other.submit(theirs.close).result()
    assert ctx.prec == 53


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_does_not_inherit_another_threads_precision():
    theirs = ExitStack()
    with ThreadPoolExecutor(1) as other, precision(70):
        other.submit(theirs.enter_context, precision(200)).result()
        child = os.fork()
        if child == 0:
            os._exit(ctx.prec)
        other.submit(theirs.close).result()
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 70


@pytest.mark.usefixtures("frequent_switches")
def test_solving_in_four_threads_gives_the_digits_of_one():
    def digits_and_policy(index):
        solution = solve(instances.riverswim(5), F(index - 8, 3), digits=10 + 5 * index)
        assert solution.value.is_settled(solution.digits)
        return solution.value.decimal(solution.digits), solution.policy

    alone = list(map(digits_and_policy, range(16)))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(digits_and_policy, range(16))) == alone
    assert ctx.prec == 53


@pytest.mark.usefixtures("frequent_switches")
def test_mpmath_gives_the_same_bits_in_four_threads():
    def thirds(_):
        number = mpmath_numbers(30)
        return [(expm1(number(F(1, count))) / 3).man_exp for count in range(1, 200)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(thirds, range(4))) == [thirds(0)] * 4

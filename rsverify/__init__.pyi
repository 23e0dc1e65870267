from .adversary import attack as attack
from .agents import Spec as Spec, reference_agent as reference_agent
from .arithmetic import (
    Ball as Ball,
    ceil as ceil,
    exp as exp,
    expm1 as expm1,
    floor as floor,
    log as log,
    log1p as log1p,
    maximum as maximum,
    minimum as minimum,
    rational as rational,
    sqrt as sqrt,
)
from .claims import (
    About as About,
    Verdict as Verdict,
    afford as afford,
    all_of as all_of,
    assume as assume,
    at_least as at_least,
    at_most as at_most,
    between as between,
    by_effort as by_effort,
    chain as chain,
    check as check,
    check_all as check_all,
    claim as claim,
    distributions as distributions,
    equal as equal,
    for_each as for_each,
    greater_than as greater_than,
    integers as integers,
    less_than as less_than,
    measured as measured,
    one_of as one_of,
    order_at_least as order_at_least,
    order_at_most as order_at_most,
    product_over as product_over,
    prove as prove,
    reals as reals,
    samples as samples,
    sequences as sequences,
    stages as stages,
    strengthen as strengthen,
    sum_over as sum_over,
    tends_to as tends_to,
    vacuous as vacuous,
    with_probability as with_probability,
)
from .coq import to_coq as to_coq
from .errors import InputError as InputError, RsverifyError as RsverifyError
from .mdp import MDP as MDP, build_mdp as build_mdp, load_mdp as load_mdp
from .planning import evaluate as evaluate, minimal_gap as minimal_gap, solve as solve
from .rechecking import recheck as recheck
from .simulation import run as run

__version__: str

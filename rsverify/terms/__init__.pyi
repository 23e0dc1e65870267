from .evaluation import compute as compute, truth as truth
from .parsing import parse_expression as parse_expression, parse_statement as parse_statement
from .printing import latex as latex, text as text
from .term import Term as Term, number as number, variable as variable

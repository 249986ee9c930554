"""The text of a formula as a tree of data. Python's parser reads it, and nothing ever runs it."""

import ast
import math
import re
import warnings

from scorecard.errors import InputError, listed
from scorecard.model.arithmetic import Operation, Operator, Term, dates, evaluate, names, operations

DECIMALS = 2
LONGEST, MOST_OPERATIONS = 1000, 40
_OPERATORS: dict[type, Operator] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_RULE = (
    "A formula may hold columns, numbers, + - * /, brackets and days(start, end). "
    "Put a name with spaces or signs in backticks, as in `loan amount` / income."
)


def parse_formula(text: str) -> Term:
    if len(text) > LONGEST:
        raise InputError(f"A formula may be {LONGEST:,} characters long at most.")
    term = _Reader(text).term()
    steps = list(operations(term))
    if not names(term):
        raise InputError("A formula must read at least one column.")
    if len(steps) > MOST_OPERATIONS:
        raise InputError(f"A formula may hold {MOST_OPERATIONS} operations at most.")
    if any(step.operator == "/" and not names(step.right) and not evaluate(step.right, {}) for step in steps):
        raise InputError("It divides by zero.")
    amounts = {side for step in steps if step.operator != "days" for side in (step.left, step.right)}
    if both := sorted(dates(term) & amounts):
        raise InputError(f"It reads {listed(both)} both as a date and as a number.")
    return term


class _Reader:
    """Names in backticks are swapped for plain ones, which the text does not hold, before it is parsed."""

    def __init__(self, text: str) -> None:
        self.quoted: dict[str, str] = {}
        self.stem = "q" * (1 + max(map(len, re.findall("q+", text)), default=0))
        self.text = " ".join(re.sub(r"`([^`]+)`|\"([^\"]+)\"|'([^']+)'", self._swap, text).split())

    def _swap(self, match: re.Match[str]) -> str:
        self.quoted[plain := f"{self.stem}{len(self.quoted)}"] = match[0][1:-1]
        return f" {plain} "

    def term(self) -> Term:
        try:
            if "#" in self.text:  # the parser would drop the rest as a comment
                raise SyntaxError
            with warnings.catch_warnings(action="ignore"):
                return self._term(ast.parse(self.text, mode="eval").body)
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError) as error:
            raise InputError(f"It cannot be read. {_RULE}") from error

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Name(name):
                return self.quoted.get(name, name)
            case ast.Constant(int() | float() as number) if not isinstance(number, bool) and math.isfinite(number):
                return float(number)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._term(operand)
            case ast.UnaryOp(ast.USub(), operand):
                term = self._term(operand)
                return 0.0 - term if isinstance(term, float) else Operation("-", 0.0, term)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return Operation(_OPERATORS[type(operator)], self._term(left), self._term(right))
            case ast.Call(ast.Name("days"), [ast.Name() as start, ast.Name() as end], []):
                return Operation("days", self._term(start), self._term(end))
            case ast.Call(ast.Name("days")):
                raise InputError("days takes two columns of dates, as in days(first_credit_date, application_date).")
        shown = re.sub(rf"\b{self.stem}\d+\b", lambda plain: f"`{self.quoted[plain[0]]}`", ast.unparse(node))
        raise InputError(f"{listed([shown])} is not allowed. {_RULE}")

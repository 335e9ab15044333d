"""Columns that users derive by arithmetic. A formula is parsed and walked, never evaluated."""

import ast
import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from assay.errors import AssayError
from assay.tables.typing.numbers import capped

_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_FUNCTIONS: dict[str, np.ufunc] = {"abs": np.abs, "exp": np.exp, "log": np.log, "sqrt": np.sqrt}


def derive(name: str, formula: str, column: Callable[[str], np.ndarray], rows: int) -> np.ndarray:
    """Compute the formula for each row. A result that is not a finite number becomes a gap."""

    def value(node: ast.expr) -> np.ndarray | float:
        match node:
            case ast.Name(id=source) | ast.Constant(value=str(source)):
                return column(source)
            case ast.Constant(value=int(number) | float(number)):
                return float(number)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)](value(left), value(right))
            case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)](value(operand))
            case ast.Call(ast.Name(id=function), [argument], []) if function in _FUNCTIONS:
                return _FUNCTIONS[function](value(argument))
        raise SyntaxError

    try:
        with np.errstate(all="ignore"):
            result = capped(np.broadcast_to(value(_parse(formula)), rows))
    except (SyntaxError, RecursionError, OverflowError):
        raise AssayError(
            f'The formula "{formula[:200]}" for ingestion.derived.{name} is not plain arithmetic. '
            "Use columns, numbers, + - * / **, brackets, abs, exp, log and sqrt, and put names "
            "with spaces in `backticks`."
        ) from None
    return np.where(np.isfinite(result), result, np.nan)


@lru_cache(maxsize=256)
def _parse(formula: str) -> ast.expr:
    names_as_text = re.sub(r"`([^`]+)`", lambda name: repr(name[1]), formula.strip())
    return ast.parse(names_as_text, mode="eval").body

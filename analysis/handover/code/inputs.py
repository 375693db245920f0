"""A formula's arithmetic as expressions, with checks for wherever it is undefined."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from analysis.core.errors import SettingError
from analysis.handover.code.columns import NumberColumn, TextColumn
from analysis.handover.code.expressions import Among, Both, Compare, Expression, If, Test, call
from analysis.inputs.formulas.arithmetic import Arithmetic, IsLevel, Operation, Value

# Few languages have an infinity. This is used only where it is at once compared or capped.
HUGE = 1e300
# Past these, exp() overflows or underflows, which some databases take for an error.
LARGEST_EXPONENT = 700.0
COMPARISONS = (np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal)
CAPS = (np.maximum, np.minimum)
LOGICAL = (np.logical_and, np.logical_or)

# The tests under which a value is infinite, each with the sign then, or NaN if that is not known.
Infinities = list[tuple[Test, float]]


@dataclass
class InputWriter:
    """Writes one input, and gathers in ``undefined`` the tests for rows that have no value."""

    label: str
    column: Callable[[str], NumberColumn | TextColumn]
    undefined: list[Test] = field(default_factory=list)

    def write(self, tree: Arithmetic) -> Expression:
        """Give the input's value."""
        value, infinite = self._value(tree)
        self.undefined += [test for test, _ in infinite]
        return value

    def _value(self, tree: Arithmetic) -> tuple[Expression, Infinities]:
        match tree:
            case Value(header):
                return self.column(header).amount, []
            case IsLevel(header, level):
                column = self.column(header)
                keys = column.keys(level)
                return If(Among(column.subject, keys), 1.0, 0.0) if keys else 0.0, []
            case Operation(function, operands):
                written = [self._value(operand) for operand in operands]
                if function in (*COMPARISONS, *LOGICAL, *CAPS):
                    return self._bounded(function, written)
                values = [value for value, _ in written]
                if inherited := [test for _, own in written for test, _ in own]:
                    self._check_stays_infinite(function, values, bool(written[-1][1]))
                    self.undefined += inherited
                value, infinite = self._computed(function, *values)
                return value, [*((test, math.nan) for test in inherited), *infinite]
        return float(tree), []

    def _bounded(
        self, function: np.ufunc, written: list[tuple[Expression, Infinities]]
    ) -> tuple[Expression, Infinities]:
        """Write a function that can make something finite of an infinity."""
        values, lasting, is_maximum = [], [], function is np.maximum
        for value, infinite in written:
            for test, sign in infinite:
                if math.isnan(sign):
                    raise self._refusal()
                value = If(test, sign * HUGE, value)
            values.append(value)
            lasting += [(test, sign) for test, sign in infinite if (sign > 0) == is_maximum]
        first, second = values
        if function in CAPS:
            return call(function, first, second), lasting
        if function in COMPARISONS:
            return If(Compare(function, first, second), 1.0, 0.0), []
        if function is np.logical_and:
            return If(Both(_holds(first), _holds(second)), 1.0, 0.0), []
        return If(_holds(first), 1.0, If(_holds(second), 1.0, 0.0)), []

    def _computed(
        self, function: np.ufunc, first: Expression, second: Expression = 0.0
    ) -> tuple[Expression, Infinities]:
        if function is np.positive:
            return first, []
        if function is np.negative:
            return call(np.multiply, -1.0, first), []
        if function is np.log1p:
            return self._computed(np.log, call(np.add, 1.0, first))
        if function is np.log2:
            natural, infinite = self._computed(np.log, first)
            return call(np.divide, natural, math.log(2)), infinite
        value = call(function, *(first, second)[: function.nin])
        if isinstance(value, float):
            return value, []
        is_negative, is_zero = Compare(np.less, first, 0.0), Compare(np.equal, first, 0.0)
        if function in (np.log, np.log10):
            self.undefined.append(is_negative)
            return value, [(is_zero, -1)]
        if function is np.sqrt:
            self.undefined.append(is_negative)
        elif function is np.exp:
            overflows = Compare(np.greater, first, math.log(np.finfo(float).max))
            return call(np.exp, call(np.maximum, first, -LARGEST_EXPONENT)), [(overflows, 1)]
        elif function is np.divide and not isinstance(second, float):
            by_zero = Compare(np.equal, second, 0.0)
            self.undefined.append(Both(by_zero, is_zero))
            is_positive = Compare(np.greater, first, 0.0)
            return value, [(Both(by_zero, is_negative), -1), (Both(by_zero, is_positive), 1)]
        elif function is np.power:
            return self._power(first, second)
        return value, []

    def _power(self, base: Expression, exponent: Expression) -> tuple[Expression, Infinities]:
        if not isinstance(exponent, float):
            if not (isinstance(base, float) and base > 0):
                raise SettingError(
                    f"{self.label} cannot be exported, since both its base and its exponent vary. "
                    "Make it a column of the data, and fit again."
                )
            return self._computed(np.exp, call(np.multiply, exponent, math.log(base)))
        if not exponent.is_integer():
            self.undefined.append(Compare(np.less, base, 0.0))
        is_zero = Compare(np.equal, base, 0.0)
        return call(np.power, base, exponent), [(is_zero, 1)] if exponent < 0 else []

    def _check_stays_infinite(
        self, function: np.ufunc, values: list[Expression], last_is_infinite: bool
    ) -> None:
        """Refuse arithmetic such as ``1 / log(x)``, which has a value where ``log(x)`` has none."""
        is_rising_power = isinstance(values[-1], float) and values[-1] > 0
        if (
            function is np.exp
            or (function is np.divide and last_is_infinite)
            or (function is np.power and not is_rising_power)
        ):
            raise self._refusal()

    def _refusal(self) -> SettingError:
        return SettingError(
            f"{self.label} cannot be exported exactly, since it computes with a value that can be "
            "infinite. Make it a column of the data, and fit again."
        )


def _holds(value: Expression) -> Test:
    """Give the test that a value is not 0."""
    if isinstance(value, If) and (value.then, value.otherwise) == (1.0, 0.0):
        return value.test
    return Compare(np.not_equal, value, 0.0)

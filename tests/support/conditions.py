"""Conditions applied to a row by hand, and the kinds of tree to apply them for."""

import operator

from hypothesis import strategies as st

_TESTS = {"=": operator.eq, "<=": operator.le, ">": operator.gt, "in": lambda v, of: v in of}


def fits(row, conditions):
    return all(_TESTS[each.op](row[each.attribute], each.value) for each in conditions)


def ways_to_grow(is_regression):
    ways = [{"splits": "binary"}, {}, {"algorithm": "cart", "alpha": 0.01}]
    ways += [{"splits": "binary", "max_depth": 2}, {"max_depth": 2}]
    return st.sampled_from(ways if is_regression else [*ways, {"algorithm": "c4.5"}])

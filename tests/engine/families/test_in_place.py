"""Validating straight from the data must equal the usual route. All the data is simulated."""

from unittest.mock import patch

import numpy as np
import pytest

import xlcv
from xlcv.engine.families.in_place import validate_in_place


def simulated(rows, predictors):
    random = np.random.RandomState(0)
    x = random.normal(5, 1, (rows, predictors)) * np.geomspace(1e-6, 1e6, predictors)
    return x, x[:, -1] / 1e6 + random.normal(size=rows)


def as_columns(x):
    return {f"x{number}": values for number, values in enumerate(x.T, start=1)}


def by_both_routes(x, y, model="linear", cv="loo"):
    with patch("xlcv.engine.families.least_squares.validate_in_place", return_value=None) as route:
        usual = xlcv.cross_validate(x, y, model, cv=cv)
    assert route.called
    return xlcv.cross_validate(x, y, model, cv=cv), usual


def is_in_place(result):
    with np.errstate(all="ignore"):
        return validate_in_place(result.fit.model, result.data, result.folds) is not None


@pytest.mark.parametrize("cv", ["loo", 5, "holdout 30%", "rolling 1"])
@pytest.mark.parametrize("laid_out", [np.ascontiguousarray, np.asfortranarray, as_columns])
@pytest.mark.parametrize("size", [(300, 1), (8, 2), (300, 20), (13_001, 20)])
def test_it_equals_the_usual_route(size, laid_out, cv):
    x, y = simulated(*size)
    found, usual = by_both_routes(laid_out(x), y, cv=cv)
    assert is_in_place(found)
    assert found.predictions == pytest.approx(usual.predictions, rel=1e-10, nan_ok=True)
    assert found.fit.coefficients == pytest.approx(usual.fit.coefficients, rel=1e-8, abs=0)
    assert found.fit.standard_errors == pytest.approx(usual.fit.standard_errors, rel=1e-11, abs=0)
    assert str(found.fit.equation) == str(usual.fit.equation)


@pytest.mark.parametrize(
    "make_awkward",
    [
        lambda a, b: 2 * a,
        lambda a, b: a + 1e-10 * b,
        lambda a, b: b + 1e9,
        lambda a, b: 0 * b + 0.1,
        lambda a, b: np.r_[1e12, b[1:]],
        lambda a, b: np.r_[1.0, 0 * b[1:]],
    ],
)
def test_awkward_numbers_take_the_usual_route(make_awkward):
    x, y = simulated(200, 3)
    x[:, 1] = make_awkward(x[:, 0], x[:, 1])
    found, usual = by_both_routes(x, y)
    assert not is_in_place(found)
    assert found.predictions == pytest.approx(usual.predictions, nan_ok=True)


@pytest.mark.parametrize("model", ["x2 + x1", "x1", "x1 ~ x2 + y", "0 + .", "ln(x1) + x2"])
@pytest.mark.parametrize("laid_out", [np.asarray, as_columns])
def test_other_models_are_not_mistaken_for_the_plain_one(laid_out, model):
    x, y = simulated(30, 2)
    found, usual = by_both_routes(laid_out(x), y, model)
    assert found.fit.parameters == pytest.approx(usual.fit.parameters)
    assert found.predictions == pytest.approx(usual.predictions)


def test_a_category_takes_the_usual_route():
    x, y = simulated(30, 2)
    assert not is_in_place(xlcv.cross_validate(as_columns(x) | {"site": list("abc") * 10}, y))

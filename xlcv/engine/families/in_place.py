"""Validating a plain linear model straight from its data, without a design matrix.

On a long table, making the design matrix and its basis takes longer than the arithmetic. Here the
rows are read a few at a time: once to sum their products, and again to predict them. This is the
first Cholesky pass of `basis.orthonormalise`. Where that would not be accurate enough, the usual
route is taken.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xlcv.engine.dataset import CACHED_VALUES, Dataset, Floats, Ints
from xlcv.engine.families.basis import ONE_PASS_INFLATION, SAFE_SHARE, fold_changes, whitening
from xlcv.engine.families.linear_fit import LeastSquaresFit
from xlcv.engine.families.outliers import seems_exact
from xlcv.engine.models.design import Design
from xlcv.engine.models.model import Model
from xlcv.engine.models.terms import Expansion
from xlcv.engine.precision import are_ordinary_squares
from xlcv.engine.schemes import Folds

MAX_FOLDS = 100  # with more, or with repeats, it is quicker to find the whole basis once
ROWS_SAMPLED = 50  # for a first estimate of the means
MAX_OFFSET = 1000  # in standard deviations. Further from 0, the rounding of a mean would matter


def validate_in_place(
    model: Model, data: Dataset, folds: Folds
) -> tuple[LeastSquaresFit, Floats] | None:
    """As `Form.validate`, or None if the model or the numbers need the usual route."""
    has_options = model.modifiers or model.weights or not model.has_intercept
    if has_options or not (model.is_plain and model.scale.is_plain and model.predictors):
        return None
    if model.predictors != tuple(data.named) or any(each.levels for each in data.predictors):
        return None
    by_row = folds.one_row_each and folds.repeats == 1
    if not by_row and (folds.count > MAX_FOLDS or folds.repeats > 1):
        return None

    y = data.response.values
    rows, mean = len(y), y.sum() / len(y)
    residuals = y - mean
    means, products, moments = _centred_products(data, residuals)
    to_basis, inflation = whitening(products)
    squares = products.diagonal() + rows * means**2
    is_accurate = (
        inflation < ONE_PASS_INFLATION and (squares / products.diagonal()).max() < MAX_OFFSET**2
    )
    if not (is_accurate and are_ordinary_squares(squares, y)):
        return None

    # One product gives a row's fitted value and, for leave-one-out, its coordinates in the basis.
    coordinates = to_basis @ moments
    slopes = coordinates @ to_basis
    mapping = np.concatenate([[slopes], to_basis]) if by_row else slopes[None]
    remaining = np.full(rows, 1 - 1 / rows)  # 1 − leverage
    for piece, centred in _centred_pieces(data, means):
        mapped = mapping.dot(centred.T)  # `@` is slower for one predictor
        residuals[piece] -= mapped[0]
        remaining[piece] -= np.einsum("ij,ij->j", mapped[1:], mapped[1:])
    if remaining.min() < SAFE_SHARE or seems_exact(residuals, coordinates):
        return None

    design = Design(model, data, Expansion())
    design.centres[0], design.squares = means, squares
    transform = np.zeros((design.size, design.size))
    transform[0, 0], transform[1:, 1:] = rows**-0.5, to_basis
    weights = np.concatenate([[mean], slopes])
    fit = LeastSquaresFit(
        model, residuals, design.size, design=design, weights=weights, transform=transform
    )
    if by_row:
        return fit, (y - residuals / remaining)[None]

    if data.matrix is not None:  # `take` would otherwise copy it for every fold
        data = replace(data, matrix=np.ascontiguousarray(data.matrix))

    def part_of(positions: Ints) -> Floats:
        part: Floats = transform[:, 1:] @ (_predictors_at(data, positions) - means).T
        part[0] = transform[0, 0]
        return part

    return fit, y - residuals + fold_changes(folds, part_of, residuals, SAFE_SHARE)


def _centred_products(data: Dataset, centred_y: Floats) -> tuple[Floats, Floats, Floats]:
    """The means of the columns, and XᵀX and Xᵀy about those means, in one pass.

    The sums are taken about the means of a sample of the rows, and corrected afterwards.
    """
    rows, count = len(data), len(data.predictors)
    sample = _predictors_at(data, slice(None, None, 1 + rows // ROWS_SAMPLED))
    sample_means = sample.sum(axis=0) / len(sample)
    products, sums, moments = np.zeros((count, count)), np.zeros(count), np.zeros(count)
    ones = np.ones(rows)
    for piece, centred in _centred_pieces(data, sample_means):
        products += centred.T @ centred
        sums += ones[piece] @ centred
        moments += centred_y[piece] @ centred
    shifts = sums / rows
    products -= sums[:, None] * shifts
    if (sums * shifts > products.diagonal()).any():  # the correction has cost digits
        products[:] = np.nan
    return sample_means + shifts, products, moments


def _centred_pieces(data: Dataset, centres: Floats) -> Iterator[tuple[slice, Floats]]:
    step = max(256, 2 * CACHED_VALUES // len(centres))
    first = _predictors_at(data, slice(step))
    if len(data) <= step:
        yield slice(None), first - centres
        return
    repeated = np.full_like(first, centres)  # numpy is quicker if the two shapes are the same
    for start in range(0, len(data), step):
        piece = slice(start, start + step)
        rows = _predictors_at(data, piece) if start else first
        yield piece, rows - repeated[: len(rows)]


def _predictors_at(data: Dataset, rows: slice | Ints) -> Floats:
    """Some rows of the predictors, as rows × predictors."""
    if data.matrix is None:
        return np.array([column.values[rows] for column in data.predictors]).T
    return data.matrix[rows] if isinstance(rows, slice) else data.matrix.take(rows, axis=0)

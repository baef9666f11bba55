"""Affine maps of a head's features, and the ways to fit them. Each row ends in its bias."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.looks import FEATURES

Array = NDArray[Any]


def apply(rows: Array, features: Array) -> Array:
    values: Array = features @ rows[:, :-1].T + rows[:, -1]
    return values


def picking(columns: Array) -> Array:
    picked: Array = np.eye(FEATURES + 1)[columns]
    return picked


def centred(weights: Array, columns: Array, centre: Array) -> Array:
    """The rows for `(features[columns] - centre) @ weights`."""
    rows = np.zeros((weights.shape[1], FEATURES + 1))
    rows[:, columns] = weights.T
    rows[:, -1] = -centre @ weights
    return rows


def ridge(
    features: Array, columns: Array, targets: Array, penalty: float, wobble: Array | None = None
) -> Array:
    """Predicts `targets` less their mean, and answers as little as it can to rows of `wobble`."""
    seen = features[:, columns].astype(float)
    centre = seen.mean(axis=0)
    cost = np.cov(seen, rowvar=False, bias=True) + penalty * np.eye(len(columns))
    if wobble is not None:
        cost += np.cov(wobble[:, columns], rowvar=False, bias=True)
    weights = np.linalg.solve(cost, (seen - centre).T @ targets / len(seen))
    return centred(weights, columns, centre)


def standardised(rows: Array, features: Array) -> Array:
    values = apply(rows, features)
    shifted = np.column_stack([rows[:, :-1], rows[:, -1] - values.mean(axis=0)])
    scaled: Array = shifted / values.std(axis=0)[:, None]
    return scaled


def transport(values: Array, onto: Array) -> Array:
    """The matrix that gives `values` the covariance of `onto`, and moves them least in doing so."""
    own, wanted = np.cov(values, rowvar=False), np.cov(onto, rowvar=False)
    root, inverse_root = _power(own, 0.5), _power(own, -0.5)
    matrix: Array = inverse_root @ _power(root @ wanted @ root, 0.5) @ inverse_root
    return matrix


def _power(symmetric: Array, exponent: float) -> Array:
    values, directions = np.linalg.eigh(symmetric)
    raised: Array = (directions * values**exponent) @ directions.T
    return raised

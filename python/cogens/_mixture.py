"""Which component of a fitted mixture each point belongs to."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cogens._core import InputError
from cogens._study import Keys


def points_in(data: Any, columns: list[str], dimensions: int) -> NDArray[np.float64]:
    """A row a point. Named columns are matched to those that were fitted, and others are taken in order."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        data = data.rename(columns=str)
        names = list(data.columns)
    else:
        names = list(getattr(getattr(data, "dtype", None), "names", None) or [])
    positional = not columns or all(name.isdigit() for name in columns)
    if names and not set(columns or names) <= set(names) and not positional:
        raise InputError(f"the points have the columns {names}; they need {columns}")
    try:
        if names:
            wanted = columns if columns and set(columns) <= set(names) else names
            data = np.ma.column_stack([np.ma.asarray(data[name], float) for name in wanted])
        points: NDArray[np.float64] = np.ma.filled(np.ma.asarray(data, float), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"the points must be numbers, with a row a point: {error}") from error
    if points.ndim == 1 and dimensions == 1:
        return points[:, None]
    if points.ndim != 2 or points.shape[1] != dimensions:
        raise InputError(f"the points have the shape {points.shape}; they need a row a point, of {dimensions} columns")
    return points


def _log_density(fit: Keys, component: int, points: NDArray[np.float64]) -> NDArray[np.float64]:
    if fit["means"][component] is not None:
        root = np.linalg.cholesky(fit["covariances"][component])
        z = (points - fit["means"][component]) @ np.linalg.inv(root).T
        return np.asarray(-0.5 * (z * z).sum(axis=1) - np.log(np.sqrt(2 * np.pi) * np.diag(root)).sum())
    if "box" not in fit:
        raise InputError('this fit has no box for its uniform component; run it again with data.mode "shared"')
    low, high = np.array(fit["box"]["low"]), np.array(fit["box"]["high"])
    rounding = 1e-6 * (high - low)  # the box was found in single precision
    inside = ((low - rounding <= points) & (points <= high + rounding)).all(axis=1)
    return np.where(inside, -np.log(high - low).sum(), -np.inf)


def responsibilities(fit: Keys, points: NDArray[np.float64]) -> NDArray[np.float64]:
    with np.errstate(divide="ignore", invalid="ignore"):
        joint = np.log(fit["weights"]) + np.column_stack(
            [_log_density(fit, component, points) for component in range(len(fit["weights"]))]
        )
        relative = np.exp(joint - joint.max(axis=1, keepdims=True))
    relative[~np.isfinite(points).all(axis=1)] = np.nan
    return np.asarray(relative / relative.sum(axis=1, keepdims=True))

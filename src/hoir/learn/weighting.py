"""Learning how much each kernel counts, from how well training groups are predicted when left out.

Kernel ridge regression gives every left-out group's scores in closed form: with A the inverse of
the regularised kernel matrix, a group's residuals are inv(A[g, g]) @ (A @ targets)[g]. Their
cross-entropy is therefore a smooth function of the weights, the ridge and the softmax's sharpness.
Hints are scores that need no fitting. The regression fits what they leave over.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from hoir.learn.pooling import Matrix

# A constant kernel. Without it the scores sum to zero, which gives a left-out group's labels away.
INTERCEPT = 10.0
_USUAL_RIDGE = 0.3
_USUAL_SHARPNESS = 20.0


class Weighting(NamedTuple):
    weights: Matrix
    ridge: float
    sharpness: float  # multiplies the scores before the softmax


def learn_weighting(
    kernels: Matrix,
    targets: Matrix,
    hints: Matrix,
    groups: NDArray[np.intp],
    usual: Matrix,
    freedom: float,
) -> Weighting:
    """The most probable weighting, under log-normal priors of width `freedom` about the usual.

    With one clip a class nothing can be left out, and the usual values stand.
    """
    prior = np.log([*usual / usual.sum(), _USUAL_RIDGE, _USUAL_SHARPNESS])
    widths = np.array([*[freedom] * len(usual), 1, 1])

    def objective(steps: Matrix) -> tuple[float, Matrix]:
        values = np.exp(prior + widths * steps)
        loss, gradient = left_out_loss(values, kernels, targets, hints, groups)
        return loss + float(steps @ steps) / 2, gradient * values * widths + steps

    best = minimize(
        objective,
        np.zeros_like(prior),
        jac=True,
        method="L-BFGS-B",
        bounds=[(-5, 5)] * len(prior),
        options={"maxiter": 30, "ftol": 1e-5},
    )
    *weights, ridge, sharpness = np.exp(prior + widths * best.x)
    return Weighting(np.array(weights), ridge, sharpness)


def left_out_residuals(
    inverse: Matrix, dual: Matrix, groups: NDArray[np.intp]
) -> tuple[Matrix, list[tuple[NDArray[np.intp], Matrix]]]:
    """Each row's residuals when its group is left out, and the groups' rows and inv(A[g, g]).

    Groups of one size are stacked, as there can be hundreds of small ones.
    """
    order, sizes = np.argsort(groups, kind="stable"), np.unique_counts(groups).counts
    residuals, stacks = np.empty_like(dual), []
    for size in np.unique(sizes):
        rows = order[np.cumsum(sizes)[sizes == size, None] + np.arange(-size, 0)]
        blocks = np.asarray(np.linalg.inv(inverse[rows[:, :, None], rows[:, None]]), np.float64)
        residuals[rows] = blocks @ dual[rows]
        stacks.append((rows, blocks))
    return residuals, stacks


def left_out_loss(
    values: Matrix, kernels: Matrix, targets: Matrix, hints: Matrix, groups: NDArray[np.intp]
) -> tuple[float, Matrix]:
    """Cross-entropy of left-out groups, and its gradient in (*weights, ridge, sharpness)."""
    weights, ridge, sharpness = values[:-2], values[-2], values[-1]
    inverse = np.linalg.inv(
        INTERCEPT + np.tensordot(weights, kernels, 1) + ridge * np.eye(len(groups))
    )
    dual = inverse @ (targets - hints)
    residuals, stacks = left_out_residuals(inverse, dual, groups)
    # A class that only one group has cannot be predicted without that group.
    groups_with_class = np.vstack([targets[rows].any(1) for rows, _ in stacks]).sum(0)
    counted = targets @ (groups_with_class > 1)[:, None]
    scores = targets - residuals
    log_probabilities = log_softmax(sharpness * scores, 1)
    errors = (np.exp(log_probabilities) - targets) * counted

    by_dual, by_blocks = np.empty_like(dual), np.empty_like(inverse)
    for rows, blocks in stacks:
        by_dual[rows] = sharpness * blocks @ errors[rows]
        by_blocks[rows] = by_dual[rows] @ residuals[rows].mT @ inverse[rows]
    by_kernel = inverse @ (by_dual @ dual.T - by_blocks)
    gradient = [*np.tensordot(kernels, by_kernel, 2), np.trace(by_kernel), (errors * scores).sum()]
    return -float((log_probabilities * targets * counted).sum()), np.array(gradient)

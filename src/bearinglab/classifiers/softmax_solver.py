"""Fitting a softmax regression by L-BFGS, compiled.

A learning curve fits thousands of tiny models, and a general optimiser spends ten times as long
around each one as in it. This one also leaves the interpreter's lock to other threads.
"""

import numpy as np
from numba import njit

MEMORY = 8  # past steps from which the curvature is guessed
MOST_STEPS, MOST_HALVINGS = 500, 40
GRADIENT_TOLERANCE = 1e-4  # as in scikit-learn
SUFFICIENT_DECREASE = 1e-4  # of what the slope promises: Armijo's rule


@njit(cache=True, nogil=True, fastmath=True)
def fit_softmax(X: np.ndarray, codes: np.ndarray, shares: np.ndarray, penalty: float) -> np.ndarray:
    """Weights (n_classes, n_features) that minimise the cross-entropy plus an L2 penalty.

    The last column of `X` is all ones, and is not penalised. `shares` weigh the rows and sum to 1.
    """
    n_classes = codes.max() + 1
    weights = np.zeros(n_classes * X.shape[1])
    steps, changes = np.empty((MEMORY, len(weights))), np.empty((MEMORY, len(weights)))
    loss, gradient = _loss_and_gradient(weights, X, codes, shares, penalty)
    for n_kept in range(MOST_STEPS):
        if np.abs(gradient).max() < GRADIENT_TOLERANCE:
            break
        step = _quasi_newton_step(gradient, steps, changes, n_kept)
        for _ in range(MOST_HALVINGS):
            new_loss, new_gradient = _loss_and_gradient(weights + step, X, codes, shares, penalty)
            if new_loss <= loss + SUFFICIENT_DECREASE * np.dot(gradient, step):
                break
            step /= 2
        change = new_gradient - gradient
        if not np.dot(step, change) > 0:  # the loss is convex, so only rounding is left
            break
        for index in range(len(weights)):
            steps[n_kept % MEMORY, index] = step[index]
            changes[n_kept % MEMORY, index] = change[index]
        weights += step
        loss, gradient = new_loss, new_gradient
    return weights.reshape(n_classes, -1)


@njit(cache=True, nogil=True, fastmath=True)
def _loss_and_gradient(
    flat: np.ndarray, X: np.ndarray, codes: np.ndarray, shares: np.ndarray, penalty: float
) -> tuple[float, np.ndarray]:
    weights = flat.reshape(-1, X.shape[1])
    errors, loss = np.dot(X, weights.T), 0.0
    for row in range(len(X)):
        values = errors[row]  # the logits, until they are replaced below
        highest, own, total = values.max(), values[codes[row]], 0.0
        for code in range(len(values)):
            values[code] = np.exp(values[code] - highest)
            total += values[code]
        loss += shares[row] * (np.log(total) + highest - own)
        for code in range(len(values)):
            values[code] = shares[row] * (values[code] / total - (code == codes[row]))
    gradient = np.dot(errors.T, X)
    for code in range(len(weights)):
        for feature in range(X.shape[1] - 1):
            loss += penalty / 2 * weights[code, feature] ** 2
            gradient[code, feature] += penalty * weights[code, feature]
    return loss, gradient.ravel()


@njit(cache=True, nogil=True, fastmath=True)
def _quasi_newton_step(
    gradient: np.ndarray, steps: np.ndarray, changes: np.ndarray, n_kept: int
) -> np.ndarray:
    """The two-loop recursion over the last steps and the gradient's changes, which lie in rings."""
    step = -gradient
    if n_kept == 0:
        return step / max(1.0, np.sqrt(np.dot(step, step)))
    oldest = max(0, n_kept - MEMORY)
    curvatures, amounts = np.empty(MEMORY), np.empty(MEMORY)
    for number in range(n_kept - 1, oldest - 1, -1):
        slot = number % MEMORY
        curvatures[slot] = np.dot(steps[slot], changes[slot])
        amounts[slot] = np.dot(steps[slot], step) / curvatures[slot]
        _add(step, changes[slot], -amounts[slot])
    newest = (n_kept - 1) % MEMORY
    step *= curvatures[newest] / np.dot(changes[newest], changes[newest])
    for number in range(oldest, n_kept):
        slot = number % MEMORY
        _add(step, steps[slot], amounts[slot] - np.dot(changes[slot], step) / curvatures[slot])
    return step


@njit(cache=True, nogil=True, fastmath=True)
def _add(target: np.ndarray, vector: np.ndarray, factor: float) -> None:
    for index in range(len(target)):
        target[index] += factor * vector[index]

"""A perceptron with one layer of logistic hidden units, trained on squared error.

`table` holds the inputs as rows × blocks × 64, and `rows` lists those in use, the constant 1
first. `weights` has a column per hidden unit: a row for each of `rows`, then the output unit's
weights, and last a row whose first entry is the output unit's bias. `units` is room for the
hidden units' outputs and, in its last row, the network's.

Hidden units are taken two at a time, which halves the reading; an odd last one is done twice.
"""

import numpy as np

from powerstudy.kernels.compiler import kernel
from powerstudy.kernels.floats import fill, load, logistic, multiply_add, store, total


@kernel
def forward(table: np.ndarray, rows: np.ndarray, weights: np.ndarray, units: np.ndarray) -> None:
    """Fill `units`."""
    inputs, hidden = len(rows), weights.shape[1]
    for block in range(table.shape[1]):
        for left in range(0, hidden, 2):
            right = min(left + 1, hidden - 1)
            z_left = z_right = fill(0)
            for place in range(inputs):
                x = load(table, rows[place], block)
                z_left = multiply_add(fill(weights[place, left]), x, z_left)
                z_right = multiply_add(fill(weights[place, right]), x, z_right)
            store(units, left, block, logistic(z_left))
            store(units, right, block, logistic(z_right))
        z = fill(weights[inputs + 1, 0])
        for unit in range(hidden):
            z = multiply_add(fill(weights[inputs, unit]), load(units, unit, block), z)
        store(units, hidden, block, logistic(z))


@kernel
def backward(
    table: np.ndarray,
    rows: np.ndarray,
    goals: np.ndarray,
    weights: np.ndarray,
    units: np.ndarray,
    gradient: np.ndarray,
) -> None:
    """After `forward`, find the gradient of Σ goals[1] × (output - goals[0])² / 2.

    Each row of `units` is overwritten with the error that reaches that unit.
    """
    inputs, hidden, blocks = len(rows), weights.shape[1], table.shape[1]
    one, slope = fill(1), fill(0)
    for block in range(blocks):
        output = load(units, hidden, block)
        error = load(goals, 1, block) * (output - load(goals, 0, block)) * output * (one - output)
        store(units, hidden, block, error)
        slope = slope + error
    gradient[inputs + 1, 0] = total(slope)
    for unit in range(hidden):
        slope = fill(0)
        for block in range(blocks):
            output = load(units, unit, block)
            passed = load(units, hidden, block) * output
            store(units, unit, block, passed * (one - output) * fill(weights[inputs, unit]))
            slope = slope + passed
        gradient[inputs, unit] = total(slope)
    for place in range(inputs):
        for left in range(0, hidden, 2):
            right = min(left + 1, hidden - 1)
            slope_left = slope_right = fill(0)
            for block in range(blocks):
                x = load(table, rows[place], block)
                slope_left = multiply_add(load(units, left, block), x, slope_left)
                slope_right = multiply_add(load(units, right, block), x, slope_right)
            gradient[place, left], gradient[place, right] = total(slope_left), total(slope_right)


@kernel
def train(
    table: np.ndarray,
    rows: np.ndarray,
    goals: np.ndarray,
    weights: np.ndarray,
    units: np.ndarray,
    epochs: int,
    rate: float,
    decay: float,
) -> None:
    """Improve `weights` in place by Adam's steps on everyone at once, with weight decay."""
    gradient = np.zeros(weights.shape, np.float32)
    values, slopes = weights.reshape(-1), gradient.reshape(-1)
    mean, square = np.zeros(weights.size, np.float32), np.zeros(weights.size, np.float32)
    f32 = np.float32
    fading_mean, fading_square = 1.0, 1.0
    for _ in range(epochs):
        forward(table, rows, weights, units)
        backward(table, rows, goals, weights, units, gradient)
        fading_mean, fading_square = fading_mean * 0.9, fading_square * 0.999
        step = f32(rate * np.sqrt(1 - fading_square) / (1 - fading_mean))
        for at in range(len(values)):
            slope = slopes[at] + f32(decay) * values[at]
            mean[at] += f32(0.1) * (slope - mean[at])
            square[at] += f32(0.001) * (slope * slope - square[at])
            values[at] -= step * mean[at] / (np.sqrt(square[at]) + f32(1e-8))

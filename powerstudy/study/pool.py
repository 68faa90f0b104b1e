"""Give a simulator the real genotypes that its design names."""

from powerstudy.penetrance.model import Model
from powerstudy.simulation.design import Design
from powerstudy.simulation.simulator import Simulator


def make_simulator(model: Model, design: Design, seed: int) -> Simulator:
    """Return the simulator of one scenario."""
    return Simulator(model, design, seed)

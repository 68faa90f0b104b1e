from itertools import combinations

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from powerstudy.network import Input, Link, Neuron
from powerstudy.report.network import draw_network


def test_every_input_weight_and_operator_is_legible():
    name = r"$\unknown$ with a long name"
    hidden = Neuron("/", (Link(0.5, Input(name, "=1")), Link(-3, None)))
    figure = draw_network(Neuron("*", (Link(1.25, Input("rs1", "linear")), Link(2, hidden))))
    FigureCanvasAgg(figure).draw()
    texts = figure.axes[0].texts
    labels = {f"{name}[=1]", "rs1[linear]", "1", "0.5", "−3", "1.25", "2", "÷", "×"}
    assert labels <= {text.get_text() for text in texts}
    boxes = [Text.get_window_extent(text) for text in texts]
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))

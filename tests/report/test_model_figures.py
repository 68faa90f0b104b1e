from io import BytesIO

import numpy as np
import pytest

from powerstudy import load_model
from powerstudy.report.model_figures import log_odds_figure, model_figure


def test_each_line_is_a_level_of_the_second_locus_repeated_across_the_third():
    model = load_model("he2009/three_locus_3_as_printed")
    (axes,) = log_odds_figure([model]).axes
    for level, line in enumerate(axes.lines):
        assert pytest.approx(model.log_odds[:, level]) == line.get_ydata().reshape(3, 4)[:, :3].T
    assert len(axes.lines) == 3


def test_every_kind_of_model_gets_its_own_panel_with_finite_values():
    names = ["ritchie2003/xor", "examples/quantitative_xor", "examples/gene_by_smoking"]
    models = [*map(load_model, names), *(load_model("shapes/additive", loci=n) for n in (1, 7))]
    figure = log_odds_figure(models)
    labels = [axes.get_ylabel() for axes in figure.axes]
    assert labels == ["penetrance", "mean", "log-odds", "log-odds", "log-odds"]
    assert "shown at F=" in figure.axes[-1].get_title("left")
    assert not any(np.isinf(line.get_ydata()).any() for axes in figure.axes for line in axes.lines)
    boxes = [axes.get_position() for axes in figure.axes]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_one_models_figure_shows_its_table_and_keeps_its_name_as_text():
    model = load_model({"name": r"$\nonsense$", "maf": 0.2, "penetrance": [[0, 0.1, 0.2]] * 3})
    figure = model_figure(model)
    figure.savefig(BytesIO(), dpi=30)
    assert np.array_equal(figure.axes[0].images[0].get_array(), model.penetrance)

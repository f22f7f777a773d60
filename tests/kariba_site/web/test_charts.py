import pytest

from kariba_site.web.charts import Series, line_chart


def test_lines_share_one_scale_of_round_numbers():
    chart = line_chart([Series("a", [0, 10, 40]), Series("b", [20])], "")
    assert [tick.value for tick in chart.ticks] == [0, 10, 20, 30, 40]
    points = [line.points for line in chart.lines]
    assert points == ["0.0,100.0 50.0,75.0 100.0,0.0", "0.0,50.0 100.0,50.0"]


@pytest.mark.parametrize("values", [[], [0], [1500, 1500], [-7, 3], [1395, 1611]])
def test_the_scale_encloses_any_values(values):
    ticks = [tick.value for tick in line_chart([Series("a", values)], "").ticks]
    assert 2 <= len(ticks) <= 6
    assert all(ticks[0] <= value <= ticks[-1] for value in values)

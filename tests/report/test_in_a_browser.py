import shutil

import pandas as pd
import pytest

import assay
from benchmarks.tunable import Plant
from tests.helpers import FAST, inspections, output

sync_api = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
HOSTILE = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append("a dialog"), dialog.dismiss()))
    page.on(
        "request", lambda request: request.is_navigation_request() or trouble.append(request.url)
    )
    yield page
    page.close()
    assert not trouble


def assert_all_drawn(page):
    assert (
        page.locator("[data-figure]").count() == page.locator("[data-figure]:has(svg)").count() > 1
    )


@pytest.mark.parametrize("classes", [2, *(pytest.param(n, marks=pytest.mark.slow) for n in (4, 0))])
def test_the_pages_draw_offline_and_users_text_stays_text(page, workspace, classes):
    table = inspections(classes=classes).rename(
        columns={"sensor_0": HOSTILE, "line": "<b>line</b>"}
    )
    result = assay.train(table, "result", params=FAST | {"tuning.trials": 4}, workspace=workspace)
    assay.monitor(table, model="latest", workspace=workspace)
    for path, chart in [
        (result.report, "importance"),
        (workspace / "monitoring" / "monitor.html", "drift"),
    ]:
        page.goto(path.as_uri())
        assert_all_drawn(page)
        shown = page.locator(f"[data-figure={chart}] .ytick").all_text_contents()
        assert {HOSTILE, "<b>line</b>"} <= set(shown)
    assert HOSTILE not in output(workspace, "model_card.md").read_text()


def test_the_slider_shows_the_threshold_table(page, copy):
    page.goto(assay.threshold("cost:30,2", workspace=copy).report.as_uri())
    table = pd.read_csv(output(copy, "threshold_table.csv"))
    assert int(page.input_value("#slider")) == table["chosen"].idxmax()
    for index in (0, len(table) // 2, len(table) - 20, len(table) - 1):
        page.fill("#slider", str(index))
        row = table.iloc[index]
        expected = row[["tp", "fp", "fn", "tn"]].to_dict()
        scale = 1000 / sum(expected.values())
        expected |= {"escapes": scale * row["fn"], "false-calls": scale * row["fp"]}
        expected |= {"workload": 1000 * row["review_share"], "cost": 1000 * row["cost"]}
        shown = {name: float(page.inner_text(f"#at-{name}").replace(",", "")) for name in expected}
        assert shown == pytest.approx(expected, abs=0.051)


def test_limits_rules_and_the_window_draw_in_their_pages(page, workspace):
    plant = Plant("curved", 1)
    table = plant.draw(1500, measured=True).rename(columns={"heat": HOSTILE})
    result = assay.train(
        table, "result", spec=(None, plant.limit), params=FAST, workspace=workspace
    )
    page.goto(result.report.as_uri())
    assert_all_drawn(page)
    assert page.locator("[data-figure=distribution] .shapelayer path").count() == 1
    assert "Ppk is" in page.inner_text("header")
    assert HOSTILE in page.inner_text("#rules")
    points = pd.read_csv(output(workspace, "threshold_table.csv"))
    assert page.inner_text("#at-tp") == str(points.loc[points["chosen"], "tp"].item())

    found = assay.window([HOSTILE, "speed"], workspace=workspace)
    page.goto((workspace / "window" / "window.html").as_uri())
    assert_all_drawn(page)
    frame = page.eval_on_selector("[data-figure=parts_0]", "chart => chart.layout.shapes[0]")
    drawn = [[frame["x0"], frame["x1"]], [frame["y0"], frame["y1"]]]
    assert sorted(drawn) == sorted(found["ranges"].values())
    assert f"Make {found['confirmation']['parts_in_each_arm']} parts" in page.inner_text("#confirm")

    assert not assay.window("ambient", workspace=workspace)["gain"]
    page.reload()
    assert_all_drawn(page)
    assert "No gain shown" in page.inner_text(".verdict")

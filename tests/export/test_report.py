"""The report, in a real browser with the network off."""

import shutil

import networkx as nx
import pytest
from playwright.sync_api import expect, sync_playwright

import graphspectral as gs
from graphspectral.export.report import page as report

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
ODD = "</script><img src=x onerror=alert(1)><!--{{7*7}} $$x$$"
pytestmark = [
    pytest.mark.skipif(not BROWSER, reason="Chromium is not installed"),
    pytest.mark.xdist_group("browser"),
]
MODEL = "Bokeh.documents[0].get_model_by_name"
SPOT = f"""name => {{
    const plot = {MODEL}("network"), nodes = {MODEL}("nodes").data, row = nodes.name.indexOf(name);
    const view = Bokeh.index.get_one(plot), corner = view.el.getBoundingClientRect();
    return [corner.x + view.frame.x_scale.compute(nodes.x[row]),
            corner.y + view.frame.y_scale.compute(nodes.y[row])];
}}"""


@pytest.fixture
def opened(tmp_path):
    """Yield a function that writes and opens a report. Nothing may fail, pop up or be fetched."""
    trouble = []
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=BROWSER).new_context(offline=True).new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: trouble.append(dialog))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or trouble.append(r.url))

        def open_report(found, **options):
            gs.write(found, tmp_path / "report.html", **options)
            page.goto((tmp_path / "report.html").as_uri())
            page.wait_for_selector("body[data-ready]")
            return page

        yield open_report
    assert not trouble


def test_a_colleague_explores_the_page(opened):
    graph = nx.relabel_nodes(nx.les_miserables_graph(), {"Myriel": ODD})
    found = gs.communities(graph)
    nx.set_node_attributes(graph, {node: ODD + str(found.label_of(node)) for node in graph}, ODD)
    page = opened(found := gs.communities(graph), stability=True)
    expect(page.locator("#significance")).to_contain_text("are significant")
    expect(page.locator("#explanation td").first).to_have_text(ODD)
    expect(page.locator("#summary tbody tr")).to_have_count(found.n_communities)

    page.mouse.move(*page.evaluate(SPOT, ODD))
    expect(page.locator(".bk-tooltip-row-value").first).to_have_text(ODD)
    page.mouse.click(*page.evaluate(SPOT, ODD))
    members, label = page.locator("#members li"), found.label_of(ODD)
    expect(members).to_have_count(len(found[label]))
    assert set(members.all_text_contents()) == found[label]
    expect(page.locator("#description")).to_have_text(found.summary()["description"][label])
    expect(page.locator("#bridges li").first).to_contain_text("Valjean")

    page.fill("#search", "gavroché")
    page.click("#matches button")
    expect(members).to_have_count(len(found[found.label_of("Gavroche")]))
    assert not page.locator("img").count()

    span = f"(({{start, end}}) => [start, end - start])({MODEL}('network').x_range)"
    start, width = page.evaluate(span)
    page.mouse.move(300, 300)
    page.mouse.down()
    page.mouse.move(400, 300, steps=5)
    page.mouse.up()
    page.wait_for_function(f"() => {span}[0] < {start}")
    page.mouse.wheel(0, -300)
    page.wait_for_function(f"() => {span}[1] < {0.9 * width}")


def test_a_sample_and_a_failed_test_are_stated(opened, monkeypatch):
    monkeypatch.setattr(report, "_MOST_EDGES", 500)
    page = opened(gs.communities(nx.gnm_random_graph(200, 900, seed=0), 3))
    expect(page.locator("#notes")).to_contain_text("a sample of 500 of the 900 edges")
    expect(page.locator("#significance")).to_contain_text("not significant")

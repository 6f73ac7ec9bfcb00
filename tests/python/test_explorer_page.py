"""The explorer's page in a real browser. HOPWAVE_SCREENSHOTS names a folder to keep pictures in."""

import csv
import io
import os

import numpy as np
import pytest

from browser import Browser
from explorer import Explorer
from support import ROOT

pytestmark = pytest.mark.unsanitized

AFTER_THE_THEFT = "time>2024-03-04T09:15\namount>=1000"
LARGE = 2**53 + 1


@pytest.fixture(scope="module")
def site(any_client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    tour = (ROOT / "examples/payments.csv").read_text()
    (folder / "odd.csv").write_text(tour.replace("acct-106", "<b>bob").replace("shell-2", "=1+1"))
    any_client.load("odd", folder / "odd.csv", edge_columns="all")
    any_client.load("payments", ROOT / "examples/payments.csv", edge_columns="all")
    spokes = np.arange(50_000)
    any_client.load(
        "hub", (np.full(len(spokes), LARGE), spokes), edge_columns={"n": spokes + LARGE}
    )
    with Explorer("--server", any_client.address) as explorer, Browser(folder) as browser:
        yield explorer.url, browser


@pytest.fixture
def page(site, request):
    url, browser = site
    assert browser.visit(url) == "Type a vertex, and press Enter."
    yield browser
    if folder := os.environ.get("HOPWAVE_SCREENSHOTS"):
        browser.driver.save_screenshot(f"{folder}/{request.node.name}.png")
    assert browser.complaints() == []


def follow_the_money(page, graph):
    ends = {"from": "acct-105", "to": "offshore-9"}
    return page.ask(graph=graph, ask="all", **ends, where=AFTER_THE_THEFT, order="time")


def test_all_paths_in_time_order_and_their_address(page):
    said = follow_the_money(page, "payments")
    assert said.startswith("2 paths from “acct-105” to “offshore-9” within 6 hops.")
    assert "amount (float64), time (timestamp), txn (text)" in page.values("dd")
    txns = ["T20", "T23", "T24", "T25", "T21", "T23", "T24", "T25"]
    assert (page.column("txn"), len(page.values(".edge"))) == (txns, 5)
    assert page.visit(page.driver.current_url) == said
    assert page.column("txn") == txns
    assert page.values("[name=where]", "value") == [AFTER_THE_THEFT]


def test_ids_stay_text_in_the_page_and_in_what_is_saved(page):
    follow_the_money(page, "odd")
    assert page.ask(to="acct-105").startswith("2 cycles through “acct-105”")
    assert page.vertices() == ["acct-105", "<b>bob", "acct-107", "=1+1"]
    assert page.values("b") == []
    saved = page.save("#save-table", "odd-edges.csv").decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(saved)))[:5] == [
        ["path", "hop", "source", "target", "type", "amount", "time", "txn"],
        *(
            ["1", str(hop), *ends, "transfer", amount, page.column("time")[hop - 1], txn]
            for hop, ends, amount, txn in [
                (1, ["acct-105", "<b>bob"], "4900", "T20"),
                (2, ["<b>bob", "acct-107"], "5200", "T23"),
                (3, ["acct-107", "'=1+1"], "5150", "T24"),
                (4, ["'=1+1", "acct-105"], "1200", "T26"),
            ]
        ),
    ]
    assert page.save("#save-picture", "odd.png").startswith(b"\x89PNG")


def test_the_best_path_by_degree_pattern_and_cost(page, any_client):
    page.ask(graph="payments", ask="best", **{"from": " acct-101 ", "to": "offshore-7"})
    assert page.column("target") == ["processor", "exchange", "offshore-7"]
    assert page.ask(degree="4").startswith("A path of 4 hops")
    assert page.ask(degree="", pattern="wire+").startswith("No path from")
    right = any_client.graph("payments").reach("acct-101", "offshore-7", True, cost="amount")
    assert f"amount adds up to {right.costs[0]:g}," in page.ask(pattern="", cost="amount")
    assert page.column("target") == right.paths[0][1:].tolist()


def test_neighbours_open_step_by_step_and_back_undoes_a_step(page):
    said = page.ask(graph="odd", **{"from": "<b>bob"})
    assert said.startswith("“<b>bob” has edges from 1 vertex and to 2 vertices.")
    first = page.vertices()
    assert sorted(first) == ["<b>bob", "acct-105", "acct-107", "shell-1"]
    page.open("acct-107")
    assert set(page.vertices()) == {*first, "=1+1"}
    assert len(set(page.column("txn"))) == len(page.column("txn"))
    page.driver.back()
    page.until(lambda: page.vertices() == first)
    page.driver.forward()
    page.until(lambda: "=1+1" in page.vertices())


def test_a_hub_is_summarised_and_long_integers_stay_exact(page):
    page.ask(graph="hub", **{"from": str(LARGE)}, where=f"n=={LARGE + 2}")
    assert page.values("td") == [str(LARGE), "2", str(LARGE + 2)]
    assert "to 50,000 vertices. 15 are shown" in page.ask(where="")
    assert len(page.vertices()) == 16
    assert "+49,985 more" in page.values(".vertex text")
    assert "60 are shown" in page.open(str(LARGE))
    assert page.save("#save-table", "hub-some-edges.csv").count(b"\n") == 61


def test_each_payment_is_listed_once_and_the_way_that_it_went(page):
    page.fill(graph="payments", ask="best", to="payroll")
    page.find("[name=both]").send_keys(" ")
    page.ask(**{"from": "processor"})
    page.open(page.vertices()[-1])
    with open(ROOT / "examples/payments.csv") as file:
        paid = {row["txn"]: (row["source"], row["target"]) for row in csv.DictReader(file)}
    txns = page.column("txn")
    assert len(set(txns)) == len(txns) > 2
    assert list(zip(page.column("source"), page.column("target"), strict=True)) == [
        paid[t] for t in txns
    ]


def test_a_mistake_is_explained_and_leaves_no_old_answer(page):
    page.ask(graph="payments", **{"from": "acct-105"})
    assert page.ask(**{"from": "<i>nobody"}) == "payments has no vertex “<i>nobody”."
    assert (page.vertices(), page.values("td"), page.complaints()) == ([], [], [])
    assert '"amout"' in page.ask(**{"from": "acct-105"}, where="amout>5")
    assert all("status of 404" in complaint for complaint in page.complaints())

"""The term page: advice, browser history, and downloads that match the displayed list."""

import re
import subprocess

import pandas as pd
import pytest
from playwright.sync_api import expect

from helpers import RNA_BINDING, both_browsers, click_download

pytestmark = pytest.mark.slow
TERM_URL = f"/worm/{RNA_BINDING}"


def get_traces(page):
    return page.evaluate(
        "Object.fromEntries(document.querySelector('#curves .plot').data.map(t => [t.name, [t.x, "
        "t.y]]))"
    )


def assert_marked_depth(page, depth):
    """The holdout ranked 10,162 of the worm's 13,885 genes."""
    assert get_traces(page)["Your list"][0] == [round(depth * 10_162 / 13_885)]


@both_browsers
def test_navigation_from_search_to_term_to_gene(page, db):
    page.goto("/")
    page.get_by_role("combobox", name="Search").fill("rna bind")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text(RNA_BINDING)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("RNA binding")
    expect(page.locator("#curves .trace.scatter")).to_have_count(12)
    curves = db.validation("worm", RNA_BINDING)
    assert get_traces(page)["SNOB"] == [curves["n"].tolist(), curves["snob"].tolist()]
    assert_marked_depth(page, 500)

    page.get_by_label("Method").first.select_option("rocchio")
    page.get_by_label("Negatives (n)").fill("120")
    expect(page.locator("#list h2")).to_have_text("The 120 safest negatives by Rocchio")
    expect(page.locator("#list tbody tr")).to_have_count(120)
    expect(page.locator("#error-summary")).to_contain_text("Rocchio ranked safest")
    assert page.url.endswith("?method=rocchio&n=120")
    assert_marked_depth(page, 120)
    expected = db.negatives("worm", RNA_BINDING, "rocchio", 120)["symbol"]
    table = pd.read_csv(click_download(page, "TSV")[0], sep="\t")
    assert table["symbol"].equals(expected) and {"risk", "known_in_branch"} < {*table}

    page.locator("#list tbody a").first.click()
    expect(page.locator("h1")).to_contain_text(expected[0])
    expect(page.locator("#verdict")).to_contain_text("By Rocchio")
    expect(page.get_by_role("row", name="Rocchio")).to_contain_text("1 of")


def test_max_errors_sets_the_list_size(page, db):
    page.goto(TERM_URL)
    page.get_by_label("error budget").fill("1.5")
    list_size = db.expected_errors("worm", RNA_BINDING, max_errors=1.5)["n"]
    expect(page.locator("#list h2")).to_contain_text(f"The {list_size:,} safest")


def test_page_is_small_and_works_before_plotly_loads(page):
    pending_routes = []
    page.route("**/plotly.min.js*", lambda route: pending_routes.append(route))
    page.goto(TERM_URL, wait_until="domcontentloaded")
    transfer_sizes = page.evaluate("performance.getEntries().map(entry => entry.transferSize ?? 0)")
    assert 10_000 < sum(transfer_sizes) < 50_000
    page.get_by_label("Negatives (n)").fill("120")
    expect(page.locator("#list tbody tr")).to_have_count(120)
    expect(page.locator("#curves .trace")).to_have_count(0)
    with page.expect_response("**/plotly.min.js*") as script:
        pending_routes[0].continue_()
    assert script.value.headers["content-encoding"] == "gzip"
    expect(page.locator("#curves .trace.scatter")).to_have_count(12)
    assert_marked_depth(page, 120)


def test_advice_updates_with_the_list(page, db):
    page.goto(TERM_URL)
    safety_factor = 1 / db.negatives("worm", RNA_BINDING)["risk"].mean()
    expect(page.locator("#advice")).to_contain_text(
        f"these 500 genes. They are about {safety_factor:.2g} times safer"
    )
    page.get_by_label("Negatives (n)").fill("all")
    expect(page.locator("#advice")).to_contain_text("too long to be safe")
    page.get_by_label("Only genes known").check()
    page.get_by_label("highest risk").fill("5")
    expect(page.locator("#advice")).to_contain_text("The list ends with the safest half")
    page.get_by_label("Negatives (n)").fill("10")
    safest_half = db.negatives("worm", RNA_BINDING, max_risk=5, known_in_branch=True)
    expect(page.locator("#advice")).to_contain_text(f"take at most {len(safest_half):,},")


def test_advice_reports_a_method_that_failed_in_the_holdout(page):
    page.goto("/worm/GO:0016021?n=25")
    expect(page.locator("#advice")).to_contain_text("did no better than chance")
    page.locator("#advice").get_by_role("link", name="SNOB").click()
    expect(page.locator("#list h2")).to_have_text("The 25 safest negatives by SNOB")
    expect(page.locator("#advice")).to_contain_text("take these 25 genes")


@pytest.mark.parametrize(
    ("link_name", "subject"), [("TSV", "this list"), ("Training set", "the training set")]
)
def test_code_samples_fetch_the_same_file_as_the_link(page, link_name, subject):
    page.goto(f"{TERM_URL}?method=snob&n=40&known_in_branch=true")
    path, _ = click_download(page, link_name)
    page.get_by_text(f"Code that fetches {subject}").click()
    page.get_by_role("button", name=f"Copy curl for {subject}").click()
    assert (
        subprocess.check_output(page.evaluate("String(getSelection())"), shell=True)
        == path.read_bytes()
    )
    exec(page.get_by_role("group", name=f"Python for {subject}").inner_text(), namespace := {})
    assert namespace["genes"].equals(pd.read_csv(path, sep="\t"))


@both_browsers
def test_history_navigation_restores_the_list_and_the_form(page):
    heading = page.locator("#list h2")
    page.goto(TERM_URL)
    page.get_by_role("link", name="562 positives").click()
    page.get_by_label("Method").first.select_option("snob")
    expect(heading).to_have_text("The 500 safest negatives by SNOB")
    for list_size in ("1", "12"):
        page.get_by_label("Negatives (n)").fill(list_size)
        expect(page).to_have_url(re.compile(f"n={list_size}$"))
    page.evaluate("history.back()")
    expect(heading).to_have_text("The 500 safest negatives by SNOB")
    expect(page.get_by_label("Negatives (n)")).to_have_value("")
    page.evaluate("history.back()")
    expect(heading).to_have_text("The 500 safest negatives by Ensemble")
    expect(page.get_by_label("Method").first).to_have_value("ensemble")
    page.evaluate("history.go(2)")
    expect(heading).to_have_text("The 12 safest negatives by SNOB")


def test_links_preserve_the_method_and_the_filter(page):
    page.goto(TERM_URL)
    page.get_by_label("Method").first.select_option("netl")
    page.get_by_label("Only genes known").check()
    expect(page).to_have_url(re.compile("netl.*known"))
    page.get_by_role("link", name="nucleic acid binding", exact=True).click()
    expect(page.locator("h1")).to_contain_text("nucleic acid binding")
    page.locator("#list tbody a").first.click()
    page.locator("#verdict h2 a").click()
    expect(page.locator("#list h2")).to_contain_text("by NETL")
    expect(page.get_by_label("Only genes known")).to_be_checked()


def test_plot_marks_the_unfiltered_rank_of_the_last_gene(page, db):
    page.goto(f"{TERM_URL}?known_in_branch=true")
    last_gene = db.negatives("worm", RNA_BINDING, known_in_branch=True)["id"].iloc[-1]
    depth = db.gene("worm", last_gene, term=RNA_BINDING)["standing"]["ranks"]["ensemble"]["rank"]
    expect(page.locator("#error-summary")).to_contain_text(f"500 of the first {depth:,} genes")
    expect(page.locator("#curves .trace.scatter")).to_have_count(12)
    assert_marked_depth(page, depth)


@both_browsers
def test_stale_list_cannot_be_downloaded(page):
    page.goto(TERM_URL)
    page.get_by_label("Negatives (n)").fill("1,000")
    expect(page.locator("#list tbody tr")).to_have_count(1000)
    page.get_by_label("Negatives (n)").fill("many")
    expect(page.locator("#error-message")).to_contain_text(
        "The number of negatives must be a whole"
    )
    expect(page.locator("#files")).to_have_attribute("inert", "")
    deferred_fetch = (
        "new Promise((resolve) => { window.resumeFetch = () => resolve(originalFetch(url)); })"
    )
    page.evaluate(f"window.originalFetch = fetch; fetch = (url) => {deferred_fetch}; 0")
    page.get_by_label("Negatives (n)").fill("30")
    page.wait_for_function("() => window.resumeFetch")
    expect(page.get_by_role("status")).to_have_text("Loading…")
    expect(page.locator("#files")).to_have_attribute("inert", "")
    page.evaluate("resumeFetch()")
    expect(page.locator("#list tbody tr")).to_have_count(30)
    assert len(pd.read_csv(click_download(page, "TSV")[0], sep="\t")) == 30


@both_browsers
def test_max_errors_replaces_n_on_native_form_submission(page, db):
    page.goto(f"{TERM_URL}?n=500")
    list_size = db.expected_errors("worm", RNA_BINDING, max_errors=3)["n"]
    page.locator("#options-form").evaluate("form => { form.max_errors.value = 3; form.submit(); }")
    expect(page.locator("#list h2")).to_contain_text(f"The {list_size:,} safest")
    assert list_size > 500


@both_browsers
def test_table_links_share_one_tab_stop(page):
    page.goto(TERM_URL)
    links = page.locator("#list tbody a")
    links.first.focus()
    page.keyboard.press("ArrowDown")
    expect(links.nth(1)).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="TSV", exact=True)).to_be_focused()


def test_replaced_and_unranked_terms_link_to_alternatives(page):
    page.goto("/worm/GO:0044822")
    expect(page.locator(".notice").first).to_contain_text(
        f"replaced GO:0044822 with this term, {RNA_BINDING}"
    )
    for term, expected_message in (
        ("GO:0009507", "(chloroplast) is a GO term"),
        ("GO:0000005", "obsolete"),
    ):
        page.goto(f"/worm/{term}")
        expect(page.get_by_role("alert")).to_contain_text(expected_message)
        expect(page.get_by_role("search")).to_be_visible()
        links = page.get_by_role("alert").locator("a[href^='/']").all()  # never another host
        assert links and all(page.request.get(link.get_attribute("href")).ok for link in links)

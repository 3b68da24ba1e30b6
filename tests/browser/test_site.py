"""Checks common to all pages, and the pages other than the term page and the forms."""

import re
import subprocess

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from helpers import RNA_BINDING, both_browsers, click_download

PAGE_PATHS = ["", "worm", "worm/terms?q=unc", f"worm/{RNA_BINDING}", "worm/GO:0000002?n=20",
         "worm/custom", "worm/check", "worm/labels", f"worm/genes/unc-22?term={RNA_BINDING}",
         "downloads", "methods", "docs", "worm/GO:0009507", "nowhere"]  # fmt: skip


@both_browsers
def test_quality_bars_have_a_numeric_axis(page):
    page.goto("/worm")
    expect(page.locator(".advice")).to_contain_text("Use Ensemble")
    expect(page.locator(".barlayer .trace")).to_have_count(4)
    page.get_by_text("Four other measures").click()
    expect(page.locator(".barlayer .trace")).to_have_count(21)
    axis_min, axis_max = page.evaluate("document.querySelector('[data-bars]').layout.yaxis.range")
    assert axis_min == 0 < axis_max < 0.5


@pytest.mark.slow
def test_search_and_downloads_work_without_javascript(chromium, site):
    with chromium.new_context(base_url=site, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto("/")
        page.get_by_role("searchbox").fill("rna bindng")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="RNA binding", exact=True).click()
        page.get_by_label("Negatives (n)").fill("7")
        page.keyboard.press("Enter")
        expect(page.locator("#list tbody tr")).to_have_count(7)
        page.get_by_text("The plot's numbers").click()
        expect(page.get_by_role("columnheader", name="Random")).to_be_visible()
        page.get_by_role("link", name="Downloads").click()
        page.get_by_label("Organism").select_option("toy 2026-01-01")
        page.get_by_role("button", name="Show the size").click()
        file_name = "nogo-toy-2026-01-01-ensemble-top500-long.tsv.gz"
        assert click_download(page, f"Download {file_name}")[1] == file_name


@pytest.mark.slow
@pytest.mark.parametrize("path", PAGE_PATHS)
def test_page_passes_axe_and_fits_mobile_and_desktop_viewports(page, path):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"/{path}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator("footer")).to_contain_text("2019-01-14")
    expect(page.locator("footer")).to_contain_text("CC BY 4.0")
    for json_link in page.locator("#json-link").all():
        assert page.request.get(json_link.get_attribute("href")).ok
    assert not re.search(
        r"`|nogo build|Unprocessable|\b1 (errors|genes|terms)", page.inner_text("body")
    )
    violations = Axe().run(page).response["violations"]
    assert [
        (violation["id"], violation["nodes"][0]["html"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ] == []

    page.set_viewport_size({"width": 1280, "height": 720})
    find_clipped_script = (
        "all => all.filter((t) => t.scrollWidth > t.clientWidth).map((t) => t.ariaLabel)"
    )
    page.evaluate("document.querySelectorAll('details').forEach((node) => { node.open = true; })")
    assert page.locator(".scroll").evaluate_all(find_clipped_script) == []


@pytest.mark.slow
def test_dark_theme_has_sufficient_contrast_and_dark_plots(chromium, site):
    with chromium.new_context(base_url=site, color_scheme="dark") as context:
        page = context.new_page()
        for path in ("worm/custom", "downloads", f"worm/{RNA_BINDING}?n=20"):
            page.goto(f"/{path}")
            assert [
                violation["id"]
                for violation in Axe().run(page).response["violations"]
                if "contrast" in violation["id"]
            ] == []
        plot = page.locator("#curves .main-svg").first
        expect(plot).to_have_css("background-color", "rgb(26, 34, 43)")
        page.emulate_media(color_scheme="light")
        expect(plot).to_have_css("background-color", "rgb(255, 255, 255)")


def test_search_explains_matches_and_preserves_the_parent_filter(page):
    page.goto("/worm/terms?q=chloroplast")
    expect(page.get_by_role("alert")).to_contain_text("no worm gene has it")
    expect(page.locator("tbody tr").first).to_contain_text("Found by its synonym")
    page.get_by_role("link", name="molecular function").click()
    page.get_by_label("Genes from").fill("1000")
    page.get_by_role("button", name="Search").click()
    expect(page).to_have_url(re.compile("min_positives=1000"))
    expect(page.locator("h1")).to_have_text("Terms directly below molecular function")


def test_gene_page_lists_matching_terms_and_then_the_verdict(page):
    page.goto("/worm/genes/F33H1.3?term=rna+bind")
    expect(page.locator("#verdict")).to_have_count(0)
    page.locator("#choices").get_by_role("link", name="RNA binding", exact=True).click()
    expect(page.locator("#verdict")).to_contain_text("never label it negative")
    expect(page.locator("#verdict")).to_contain_text("WBP11 (human)")


@pytest.mark.slow
@both_browsers
def test_downloads_page_validates_options_and_shows_the_size(page):
    page.goto("/toy?release=2026-01-01")
    page.get_by_role("link", name="Downloads").click()
    expect(page.get_by_label("Organism")).to_have_value("toy 2026-01-01")
    for size_text, expected_message in (("", "Say how many"), ("-3", "must be a whole number")):
        page.get_by_label("Negatives for each term").fill(size_text)
        expect(page.get_by_role("alert")).to_contain_text(expected_message)
        expect(page.locator("#file")).to_have_attribute("inert", "")
    page.get_by_label("Negatives for each term").fill("7")
    page.get_by_label("Branch", exact=False).first.select_option("MF")
    path, _ = click_download(page, "Download nogo-toy-2026-01-01-ensemble-MF-top7-long.tsv.gz")
    row_count = len(pd.read_csv(path, sep="\t", compression="gzip"))
    expect(page.locator("#file")).to_contain_text(f"and {row_count:,} negatives")
    page.get_by_label("Organism").select_option("worm 2019-01-14")
    expect(page.locator("footer")).to_contain_text("worm 2019-01-14")
    expect(page.locator("#lead a")).to_have_attribute("href", re.compile("/worm/labels"))


def test_every_curl_example_on_the_docs_page_succeeds(page, tmp_path):
    page.goto("/docs")
    expect(page.locator("h3").first).to_contain_text("/api/{organism}/{term}/{method}")
    commands = page.get_by_role("group", name="curl for").all_inner_texts()
    assert len(commands) == page.locator("h3").count() > 15
    for command in commands:
        subprocess.run(
            f"{command} --fail", shell=True, check=True, capture_output=True, cwd=tmp_path
        )
    assert page.get_by_text("A sample reply").count() == len(commands) - 4
    assert "" not in page.locator("td:nth-child(3)").evaluate_all(
        "a => a.map((c) => c.textContent.trim())"
    )

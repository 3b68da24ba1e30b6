"""The forms that take user genes: custom, check and labels."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from helpers import RNA_BINDING, both_browsers, click_download, make_workbook


def upload_file(page, subject, content):
    file = {"name": "a.bin", "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label(f"Or a file of {subject}").set_input_files(file)


def submit_form(page, button_name):
    with page.expect_navigation():
        page.get_by_role("button", name=button_name, exact=True).click()


@both_browsers
def test_displayed_and_downloaded_negatives_use_the_same_input(page, db):
    page.goto("/worm/custom")
    page.get_by_label("Positive genes").fill("gene\tvalue\nunc-22\t1.5\nnobody\t2.5\n")
    submit_form(page, "Rank negatives")
    expect(page.get_by_role("row", name="nobody")).to_contain_text("Not a known name")
    for content, genes in (
        (b"ced-9\nced-3\n", ["ced-9", "ced-3"]),
        (make_workbook("gld-1"), ["gld-1"]),
    ):
        upload_file(page, "positives", content)
        submit_form(page, "Rank negatives")
        expect(page.locator("#entries tbody tr")).to_have_count(len(genes))
        assert page.get_by_label("Positive genes").input_value().split() == genes
        page.get_by_label("Positive genes").fill("unc-54")  # not submitted
        downloaded = pd.read_csv(click_download(page, "Download these negatives")[0], sep="\t")[
            "symbol"
        ]
        displayed = (
            page.get_by_role("region", name="Negatives").get_by_role("link").all_inner_texts()
        )
        assert (
            displayed == downloaded.tolist() == db.negatives_for("worm", genes)["symbol"].tolist()
        )


def test_rejected_binary_file_is_not_copied_to_the_text_area(page):
    page.goto("/worm/custom")
    for content in (b"\x89PNG\r\n\x1a\n\0\0", b"%PDF-1.4\n\xe2\xe3 stream x\x9c\n"):
        page.get_by_label("Positive genes").fill("unc-22")
        upload_file(page, "positives", content)
        submit_form(page, "Rank negatives")
        expect(page.get_by_role("alert")).to_be_visible()
        assert "`" not in page.get_by_role("alert").inner_text()
        expect(page.get_by_label("Positive genes")).to_have_value("unc-22")
    upload_file(page, "positives", b"TP53\nMDM2")  # rejected text is preserved for editing
    submit_form(page, "Rank negatives")
    expect(page.get_by_label("Positive genes")).to_have_value("TP53\nMDM2")


def test_gene_filter_file_and_organism_switch_in_a_mobile_viewport(page):
    page.set_viewport_size({"width": 360, "height": 600})
    page.goto("/worm/custom")
    page.get_by_label("Positive genes").fill("gene1\ngene2")
    page.get_by_text("Limit the candidates").click()
    upload_file(
        page,
        "the genes to keep",
        "".join(f"gene{index}\tgene{index + 1}\n" for index in range(10, 49)).encode(),
    )
    page.get_by_label("Negatives (n)").fill("all")
    page.get_by_label("Column of genes").fill("genes:1-")
    submit_form(page, "toy")
    expect(page.locator("#result h2")).to_contain_text("The 40 safest")
    expect(page.locator("#result h2")).to_be_in_viewport()
    expect(page.get_by_label("Positive genes")).to_have_value("gene1\ngene2")


def test_ambiguous_table_shows_a_column_picker_and_preserves_the_input(page):
    page.goto("/worm/check")
    table = f"a,b,c,d\nced-9,gld-1,GO:0005488,{RNA_BINDING}\n"
    upload_file(page, "pairs", table.encode())
    submit_form(page, "Check")
    for column in ("Column 4 (d)", "Column 2 (b)"):
        expect(page.get_by_label("Genes and terms")).to_have_value(table)
        page.get_by_role("checkbox", name=column).check()
        submit_form(page, "Continue")
    expect(page.locator("#result tbody tr")).to_contain_text("annotated positive")
    expect(page.locator("#result")).to_contain_text("gene in column 2 (b), term in column 4 (d)")


def test_check_form_shows_and_downloads_verdicts(page, db):
    safe_gene = db.negatives("worm", RNA_BINDING, n=1)["id"][0]
    page.goto("/worm/check")
    page.get_by_label("Genes and terms").fill(f"{safe_gene} {RNA_BINDING}\ngld-1 {RNA_BINDING}")
    submit_form(page, "Check")
    expect(page.locator("#result tbody tr").first).to_contain_text("annotated positive")
    downloaded = pd.read_csv(click_download(page, "Download every verdict")[0], sep="\t")
    assert downloaded["verdict"].tolist() == ["safe", "annotated positive"]


def test_labels_form_downloads_the_matrix(page, db):
    genes = ["gld-1", "ced-9", "unc-22"]
    page.goto("/worm/labels")
    page.get_by_label("GO ids").fill(f"{RNA_BINDING}\nGO:0009507")
    upload_file(page, "genes", "\n".join(genes).encode())
    page.get_by_label("Positives that count").select_option("experimental")
    submit_form(page, "Make labels")
    expect(page.locator(".notice")).to_contain_text("chloroplast")
    downloaded = np.load(click_download(page, "Download for Python (.npz)", "button")[0])
    expected = db.labels("worm", genes, [RNA_BINDING], evidence="experimental")
    assert downloaded["genes"].tolist() == genes and not downloaded["weight"][:, 1].any()
    assert (downloaded["target"][:, :1] == expected.target).all()

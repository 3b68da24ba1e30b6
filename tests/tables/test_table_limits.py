"""Small inputs that expand to a huge table are refused, or read, under a cap on memory."""

import gzip
import io
import json
import zipfile

import pytest
from openpyxl.xml.constants import SHARED_STRINGS

from helpers import MINI_ONTOLOGY, RNA_BINDING, make_workbook, run_python

ROWS = f"gld-1\t{RNA_BINDING}\t0.5\n" * 1000
# A data segment of this size holds the libraries, their threads' stacks and a release.
CAPPED_REQUESTS = """
import json, pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
from fastapi.testclient import TestClient
from nogo.web.app import create_app

with TestClient(create_app()) as client:
    for path, url in json.loads(sys.argv[1]).items():
        response = client.post(url, content=pathlib.Path(path).read_bytes())
        print(json.dumps([response.status_code, response.text[-400:]]))
"""


def build_raw_workbook(rows, shared_string="", styles=""):
    """Return a workbook whose only sheet has the XML `rows`."""
    template, output = zipfile.ZipFile(io.BytesIO(make_workbook("gene"))), io.BytesIO()
    namespace = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    parts = {name: template.read(name).decode() for name in template.namelist()}
    sheet = f"<worksheet {namespace}><sheetData>{rows}</sheetData></worksheet>"
    parts["xl/worksheets/sheet1.xml"] = sheet
    parts["xl/strings.xml"] = f"<sst {namespace}><si><t>{shared_string}</t></si></sst>"
    parts["xl/styles.xml"] = parts["xl/styles.xml"].replace("</cellXfs>", f"{styles}</cellXfs>")
    override = f'<Override PartName="/xl/strings.xml" ContentType="{SHARED_STRINGS}"/><Override'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("<Override", override, 1)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return output.getvalue()


def compress(text):
    return gzip.compress(text.encode(), compresslevel=6)


@pytest.mark.slow
def test_requests_stay_within_a_memory_cap(sqlite_url, tmp_path):
    wide_row, cell = ROWS[:-1] + "\t" * 240_000 + "x\n", '<c t="s"><v>0</v></c>'
    word, empty_cells = "x" * 500_000, f"<row>{'<c/>' * 10_000_000}</row>"
    many_terms = ";".join(f"GO:{number:07}" for number in range(2000))
    cases = [
        ("rescore?format=tsv", wide_row.encode(), 200, "\tx"),
        ("rescore?format=tsv", compress(ROWS[:-1] + "\t" * 500_000), 422, "250,000 columns"),
        ("check", compress(f"{ROWS}x\t{'y' * 2_000_000}\n"), 422, "1,000,000 characters"),
        ("check", compress(f"{ROWS}{'x' * 900_000}\t{RNA_BINDING}\n"), 422, "over 500 bytes"),
        ("check", compress(ROWS + "a\t\n" * 6_000_000), 422, "at most 1,000,000"),
        ("check", compress(ROWS + f"a\t{many_terms}\n" * 800), 422, "at most 1,000,000"),
        ("check", compress(ROWS + "\n" * 30_000_000), 422, "too long"),
        ("resolve", compress("gene\tnote\n" + "a\tb\n" * 4_000_000), 422, "at most 250,000"),
        ("resolve", compress("a," * 4_000_000), 422, "at most 250,000"),
        ("resolve", compress("unc-22\n" * 1000 + "x" * 900_000), 422, "over 500 characters"),
        ("check", compress(ROWS + "\n" * 19_000_000), 200, ""),
        ("resolve", build_raw_workbook(f"<row>{'<c/>' * 2_000_000}</row>"), 422, "XML elements"),
        ("resolve", build_raw_workbook('<row><c r="XFD1"/></row>' * 200), 422, "2,000,000 cells"),
        ("resolve", build_raw_workbook("", styles="<xf/>" * 300_000), 422, "bytes of styles"),
        ("resolve", build_raw_workbook(empty_cells), 422, "unpacks to over"),
        ("resolve", build_raw_workbook(f"<row>{cell * 16_000}</row>", word), 422, "a row of over"),
        ("resolve", build_raw_workbook(f"<row>{cell}</row>" * 9000, word), 422, "too long"),
    ]  # fmt: skip
    requests = {}
    for number, (endpoint, body, _, _) in enumerate(cases):
        (path := tmp_path / str(number)).write_bytes(body)
        requests[str(path)] = f"/api/worm/{endpoint}"
    output = run_python("-c", CAPPED_REQUESTS, json.dumps(requests), url=sqlite_url).stdout
    for (_, _, status, phrase), line in zip(cases, output.splitlines(), strict=True):
        actual_status, text = json.loads(line)
        assert actual_status == status and phrase in text, text


def test_a_file_may_not_expand_without_limit(tmp_path):
    (path := tmp_path / "a.tsv.gz").write_bytes(compress("a\tGO:9900005\n" + "\n" * 30_000_000))
    arguments = ["-m", "nogo", "build", "x", "--ontology", MINI_ONTOLOGY, "--annotations", path]
    result = run_python(*arguments, url=f"sqlite:///{tmp_path}/a.sqlite", check=False)
    assert result.returncode == 1 and "expand to over 20,000,000 characters" in result.stderr

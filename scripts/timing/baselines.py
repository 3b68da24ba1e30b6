"""The baselines for NoGO's timings.

python scripts/timing/baselines.py rows|empty --port PORT    serve one of the baseline apps
"""

import gzip
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import psycopg
import sqlalchemy as sa
import uvicorn
from fastapi import FastAPI, Response

import nogo
from nogo.arrays import Sparse

BLOCK_SIZE = 512


def time_scipy_snob(matrix: Sparse) -> float:
    """Return the baseline B: the seconds to score and sort a genes x terms `matrix` by SNOB."""
    start_time = time.perf_counter()
    gene_terms = matrix.astype(np.float32)
    term_genes = gene_terms.T.tocsr()
    genes_per_term, terms_per_gene = gene_terms.sum(axis=0), gene_terms.sum(axis=1)
    for offset in range(0, term_genes.shape[0], BLOCK_SIZE):
        block = term_genes[offset : offset + BLOCK_SIZE]
        conditionals = (block @ gene_terms).toarray() / genes_per_term
        scores = (gene_terms @ conditionals.T).T / terms_per_gene
        np.argsort(np.ascontiguousarray(scores), axis=1, kind="stable")
    return time.perf_counter() - start_time


def time_goatools_parsing(ontology_path: Path, annotations_path: Path) -> float:
    """Return the seconds to parse both files and propagate the terms, excluding decompression."""
    from goatools.anno.gaf_reader import GafReader
    from goatools.obo_parser import GODag

    with tempfile.TemporaryDirectory() as directory:

        def decompress_file(path: Path) -> str:
            output_path = Path(directory, path.stem)
            with gzip.open(path) as source, output_path.open("wb") as target:
                shutil.copyfileobj(source, target)
            return str(output_path)

        obo_path, gaf_path = decompress_file(ontology_path), decompress_file(annotations_path)
        start_time = time.perf_counter()
        dag = GODag(obo_path, optional_attrs={"relationship"}, prt=None)
        reader = GafReader(gaf_path, godag=dag, prt=None)
        for branch in ("BP", "MF", "CC"):
            reader.get_id2gos(branch, propagate_counts=True, relationships={"part_of"}, prt=None)
        return time.perf_counter() - start_time


def create_row_table(database_url: str, terms: list[str]) -> None:
    """Store human's SNOB rankings of `terms` as the original NoGO did, with a row for each gene."""
    with psycopg.connect(database_url) as connection, nogo.connect(database_url) as db:
        connection.execute(
            "CREATE TABLE negative (term text, method text, rank int, gene text, symbol text, "
            "score real)"
        )
        with connection.cursor().copy("COPY negative FROM STDIN") as copy:
            for term in terms:
                genes = db.negatives("human", term, "snob", "all").assign(term=term, method="snob")
                columns = ["term", "method", "rank", "id", "symbol", "score"]
                copy.write(genes[columns].to_csv(sep="\t", header=False, index=False))
        connection.execute("CREATE INDEX ON negative (term, method, rank); ANALYZE negative")


def create_row_app() -> FastAPI:
    app = FastAPI()
    engine = sa.create_engine(
        os.environ["NOGO_DATABASE_URL"].replace("://", "+psycopg://"), pool_size=8
    )
    query = sa.text(
        "SELECT rank, gene AS id, symbol, score FROM negative "
        "WHERE term = :term AND method = :method ORDER BY rank LIMIT :n"
    )

    @app.get("/api/{organism}/{term}/{method}", response_model=None)
    def get_negatives(organism: str, term: str, method: str, n: int = 500) -> dict[str, Any]:
        with engine.connect() as connection:
            rows = connection.execute(query, {"term": term, "method": method, "n": n}).mappings()
            return {"organism": organism, "term": term, "negatives": [dict(row) for row in rows]}

    return app


def create_empty_app() -> FastAPI:
    app = FastAPI()

    @app.get("/empty")
    async def get_empty_response() -> Response:
        return Response()

    return app


if __name__ == "__main__":
    app_factory = {"rows": create_row_app, "empty": create_empty_app}[sys.argv[1]]
    uvicorn.run(app_factory(), port=int(sys.argv[-1]), access_log=False)

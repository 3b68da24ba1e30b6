"""Checksums on everything, names on the ensemble's weights, and plainer names in the tables.

It imports nothing of NoGO, whose later versions may pack and check differently.
"""

import io
import json
import logging
import zlib
from contextlib import suppress
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op
from isal import isal_zlib
from scipy import sparse

revision = "0002"
down_revision = "0001"

# The order in which format 0001 kept the ensemble's weights.
FEATURES = [
    "snob", "snob, standardised", "shared with/from ids", "shared references", "shared name words",
    "broad kernel", "sharp kernel", "snob of the family", "snob of the same papers",
    "snob of the same terms", "log snob of the family", "sharp kernel of the family", "relatives",
    "relatives, of the family", "relatives, by kernel", "alike texts", "alike texts, of the family",
    "alike texts, by kernel", "words of the term", "terms in the branch", "curated rows",
    "references", "with/from ids", "name words", "direct terms", "terms", "BP terms", "MF terms",
    "CC terms", "terms of nearby genes", "terms of the family", "1", "size", "snob's spread",
    "kernel's spread", "BP", "MF", "CC",
]  # fmt: skip
TERMS_PER_BATCH = 256
CORRUPTION_ERRORS: Any = (isal_zlib.error, sa.exc.NoResultFound, LookupError, TypeError, ValueError)

releases = sa.table(
    "releases",
    *map(sa.column, ("id", "organism", "name", "fingerprint", "published", "seal")),
    sa.column("summary", sa.JSON),
    sa.column("checksums", sa.JSON),
)
contents = sa.table("contents", *map(sa.column, ("release_id", "name", "data")))
rankings = sa.table(
    "rankings", *map(sa.column, ("release_id", "method", "term", "scores", "genes"))
)


def upgrade() -> None:
    op.rename_table("parts", "contents")
    op.execute("ALTER TABLE rankings RENAME COLUMN slot TO term")
    op.add_column("releases", sa.Column("checksums", sa.JSON))
    op.add_column("releases", sa.Column("seal", sa.BigInteger))
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":
        op.execute("ALTER INDEX parts_pkey RENAME TO contents_pkey")
    columns = releases.c["id", "organism", "name", "fingerprint"]
    summary = sa.cast(releases.c.summary, sa.Text).label("summary")
    for release in connection.execute(
        sa.select(*columns, summary).where(releases.c.published)
    ).all():
        try:
            is_valid = _upgrade_release(connection, release)
        except CORRUPTION_ERRORS:  # it stays unsealed, which marks all of it as damaged
            is_valid = False
        if not is_valid:
            logging.getLogger("nogo").warning(
                "%s %s was already damaged. Drop it and build it again.",
                release.organism,
                release.name,
            )


def _upgrade_release(connection: sa.Connection, release: Any) -> bool:
    """Return whether `release` is intact. Corrupt data gets no valid checksum, so is not served."""

    def match_content(name: str) -> Any:
        return (contents.c.release_id == release.id) & (contents.c.name == name)

    def read_content(name: str) -> bytes:
        data = connection.execute(
            sa.select(contents.c.data).where(match_content(name))
        ).scalar_one()
        isal_zlib.decompress(data)  # which has a checksum of its own
        return data

    summary, is_valid = json.loads(release.summary), True
    annotations = _unpack_arrays(read_content("annotations"))
    pattern = (annotations["columns"], annotations["starts"])
    matrix = sparse.csr_array((np.ones(len(pattern[0]), bool), *pattern)).tocsc()
    if matrix.shape != (summary["genes"], summary["terms"]):
        raise ValueError(f"the summary does not match the shape {matrix.shape}")
    for method in summary["methods"]:
        arrays = _unpack_arrays(read_content(f"slots {method}"))
        stored_as = arrays["stored_as"] = arrays.pop("slots")
        arrays["checksums"], valid_count = _compute_ranking_checksums(
            connection, release.id, method, matrix
        )
        is_valid &= valid_count == np.count_nonzero(stored_as == np.arange(len(stored_as)))
        index = {"name": f"index {method}", "data": _pack_arrays(arrays)}
        connection.execute(contents.update().where(match_content(f"slots {method}")).values(index))
    if "ensemble" in summary["methods"]:
        model = _pack_arrays(
            _unpack_arrays(read_content("model ensemble")) | {"features": np.array(FEATURES)}
        )
        connection.execute(
            contents.update().where(match_content("model ensemble")).values(data=model)
        )

    names = connection.scalars(
        sa.select(contents.c.name).where(contents.c.release_id == release.id)
    )
    content_checksums = {name: zlib.crc32(read_content(name)) for name in names.all()}
    row = [release.organism, release.name, release.fingerprint, summary, content_checksums]
    seal = zlib.crc32(json.dumps(row, sort_keys=True).encode())
    update = releases.update().where(releases.c.id == release.id)
    connection.execute(update.values(checksums=content_checksums, seal=seal))
    return bool(is_valid)


def _compute_ranking_checksums(
    connection: sa.Connection, release_id: int, method: str, by_term: Any
) -> tuple[Any, int]:
    """Return a terms x depths array of checksums, and the number of valid rankings."""
    gene_count, term_count = by_term.shape
    index_bytes, depths = 2 if gene_count <= 1 << 16 else 4, [512]
    while depths[-1] < gene_count:
        depths.append(4 * depths[-1])
    checksums, valid_count = np.zeros((term_count, len(depths)), np.uint32), 0
    query = sa.select(rankings.c.term, rankings.c.scores, rankings.c.genes).where(
        rankings.c.release_id == release_id, rankings.c.method == method
    )
    for first_term in range(0, term_count, TERMS_PER_BATCH):
        batch_query = query.where(
            rankings.c.term.between(first_term, min(first_term + TERMS_PER_BATCH, term_count) - 1)
        )
        for term, scores, genes in connection.execute(batch_query):
            positives = by_term.indices[by_term.indptr[term] : by_term.indptr[term + 1]]
            with suppress(*CORRUPTION_ERRORS):
                isal_zlib.decompress(scores)
                _require_every_gene_once(
                    np.frombuffer(genes, f"<u{index_bytes}"), positives, gene_count
                )
                scores_checksum = isal_zlib.crc32(scores)
                checksums[term] = [
                    isal_zlib.crc32(genes[: depth * index_bytes], scores_checksum)
                    for depth in depths
                ]
                valid_count += 1
    return checksums, valid_count


def _require_every_gene_once(ranked: Any, positives: Any, gene_count: int) -> None:
    seen = np.zeros(gene_count, bool)
    seen[ranked.astype(np.intp)] = seen[positives] = True
    if len(ranked) + len(positives) != gene_count or not seen.all():
        raise ValueError(f"the ranking and the positives do not partition {gene_count} genes")


def _unpack_arrays(data: bytes) -> dict[str, Any]:
    with np.load(io.BytesIO(isal_zlib.decompress(data))) as archive:
        return dict(archive)


def _pack_arrays(arrays: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return isal_zlib.compress(buffer.getbuffer(), 1)

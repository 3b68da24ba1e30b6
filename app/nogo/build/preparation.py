"""Turn a snapshot into a release's contents and summary, for a database or for `from_files`."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from nogo.build.config import BuildPlan, ReleaseFiles, describe_input
from nogo.build.extraction import extract_contents
from nogo.build.holdout import run_holdout
from nogo.build.inputs import read_name_tables, read_release_files
from nogo.build.source_species import attach_source_species
from nogo.errors import InputError
from nogo.go.snapshot import Snapshot
from nogo.go.vocabulary import BRANCHES
from nogo.progress import Progress
from nogo.release.contents import Content, OtherNames
from nogo.release.summary import InputFile, ReleaseSummary
from nogo.version import __version__


@dataclass(frozen=True)
class PreparedRelease:
    """A release without its fitted models and rankings, which are computed from `snapshot`."""

    snapshot: Snapshot
    summary: ReleaseSummary
    contents: list[Content]


def prepare_release(
    snapshot: Snapshot, plan: BuildPlan, progress: Progress, *, attach_sources: bool = True
) -> PreparedRelease:
    """Add the name tables, source species and holdout of `plan` to `snapshot`. Write nothing."""
    config, name = plan.config, plan.release_name
    snapshot.report.warnings.extend(plan.warnings)
    files, other_names, name_inputs = _read_usable_name_tables(snapshot, plan, progress)
    contents = [*extract_contents(snapshot), *filter(None, [other_names])]
    source_inputs: list[InputFile] = []
    if attach_sources:
        snapshot, source_inputs = attach_source_species(snapshot, files, config, release_name=name)
    summary = _summarize_snapshot(snapshot, plan)
    if plan.earlier_files:
        try:
            with progress.track_step(f"Reading {plan.earlier_files.annotations.name}"):
                earlier = read_release_files(plan.earlier_files, config)
            # The orthologs are resolved through the name tables.
            earlier_files = replace(plan.earlier_files, name_tables=files.name_tables)
            earlier, earlier_inputs = attach_source_species(
                earlier, earlier_files, config, snapshot, name
            )
            earlier_name = earlier_files.go_release or earlier.date or earlier.ontology.version
            curves, holdout = run_holdout(earlier, snapshot, config.methods, earlier_name, progress)
        except InputError as error:
            if plan.requires_holdout:
                raise
            progress.log_message(f"There will be no holdout. {error}")
        else:
            contents.append(curves)
            summary = replace(summary, holdout=holdout)
            summary.inputs.extend(_describe_files(earlier_files, earlier, "earlier "))
            summary.inputs.extend(earlier_inputs)
    summary.inputs.extend([*name_inputs, *source_inputs])
    return PreparedRelease(snapshot, summary, contents)


def _read_usable_name_tables(
    snapshot: Snapshot, plan: BuildPlan, progress: Progress
) -> tuple[ReleaseFiles, OtherNames | None, list[InputFile]]:
    """Return `plan.files`, with NCBI's table if it is usable, and `read_name_tables`' result."""
    if plan.ncbi_name_table:
        files = replace(plan.files, name_tables=(*plan.files.name_tables, plan.ncbi_name_table))
        try:
            return files, *read_name_tables(snapshot, files.name_tables, plan.config.column_options)
        except InputError as error:
            snapshot.report.warnings.append("NCBI's table of names could not be used")
            progress.log_message(f"Going on without NCBI's table of names. {error}")
    return plan.files, *read_name_tables(
        snapshot, plan.files.name_tables, plan.config.column_options
    )


def _summarize_snapshot(snapshot: Snapshot, plan: BuildPlan) -> ReleaseSummary:
    return ReleaseSummary(
        version=__version__,
        inputs=_describe_files(plan.files, snapshot),
        taxa=list(snapshot.taxa),
        ontology_version=snapshot.ontology.version,
        genes=snapshot.matrix.shape[0],
        terms=snapshot.matrix.shape[1],
        pairs=int(snapshot.matrix.nnz),
        branches={
            name: {
                "genes": int(snapshot.known_in_branch[branch].sum()),
                "terms": int((snapshot.branches == branch).sum()),
            }
            for branch, name in enumerate(BRANCHES)
        },
        methods=list(plan.config.methods),
        options=plan.config.to_dict(lambda path: path.name),
        built=datetime.now(UTC).isoformat(timespec="seconds"),
        origin=plan.origin,
        doi=plan.doi,
    )


def _describe_files(
    files: ReleaseFiles, snapshot: Snapshot, role_prefix: str = ""
) -> list[InputFile]:
    ontology, report = snapshot.ontology, snapshot.report
    inputs = [
        describe_input(
            "ontology", files.ontology, f"{len(ontology.ids):,} terms", ontology.version
        ),
        describe_input(
            "annotations",
            files.annotations,
            f"{report.row_count:,} rows",
            snapshot.date,
            report.format_lines(),
        ),
    ]
    if files.taxonomy:
        inputs.append(describe_input("taxonomy", files.taxonomy, f"{len(snapshot.taxa):,} taxa"))
    return [replace(file, role=role_prefix + file.role) for file in inputs]

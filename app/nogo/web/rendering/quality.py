"""The panels that compare the methods, for one organism or over several."""

from collections.abc import Sequence
from operator import itemgetter
from statistics import fmean
from typing import Any

from nogo.release.release import Release
from nogo.release.summary import QualityByMethod
from nogo.web.rendering.templates import SERIES

GROUPS = ("all", "BP", "MF", "CC")
PANELS = {
    "bias_controlled_area": (
        "Errors compared with a random choice",
        "The bias-controlled area: 0.1 means a tenth as many errors. It is for terms with 3 to 300 "
        "genes, and gives no credit for choosing genes that nobody studies.",
    ),
    "area": (
        "Without the control for unstudied genes",
        "The area, on the same terms. A method can lower it just by choosing unstudied genes.",
    ),
    "area_all_terms": (
        "Over all terms",
        "The area over every term that gained a gene. Large terms gain most, so they count most.",
    ),
    "mean_area": ("With all terms counting equally", "The mean of every term's own area."),
    "error_rate": (
        "Error rate",
        "The share of the chosen negatives that proved wrong, when a term takes as many negatives "
        "as it has positives.",
    ),
}


def rank_methods(quality: QualityByMethod) -> list[tuple[str, float]]:
    """Return the methods with their bias-controlled area, the best first."""
    areas = {name: groups["all"].get("bias_controlled_area") for name, groups in quality.items()}
    return sorted(
        ((name, area) for name, area in areas.items() if area is not None), key=itemgetter(1)
    )


def build_panels(quality: QualityByMethod) -> list[dict[str, Any]]:
    return [
        {
            "title": title,
            "description": description,
            "groups": ["All", "Process", "Function", "Component"],
            "values": {
                method: [quality[method][group][measure] for group in GROUPS]
                for method in SERIES
                if measure in quality.get(method, {}).get("all", {})
            },
        }
        for measure, (title, description) in PANELS.items()
        if quality
    ]


def average_quality(releases: Sequence[Release]) -> QualityByMethod:
    """Return the mean over organisms, for the methods that all of them have."""
    qualities = [release.summary.holdout.quality for release in releases if release.summary.holdout]

    def average_measure(method: str, group: str, measure: str) -> float | None:
        values = [v for quality in qualities if (v := quality[method][group][measure]) is not None]
        return fmean(values) if values else None

    return {
        method: {
            g: {measure: average_measure(method, g, measure) for measure in groups[g]}
            for g in GROUPS
        }
        for method, groups in (qualities[0].items() if qualities else ())
        if all(method in quality for quality in qualities)
    }

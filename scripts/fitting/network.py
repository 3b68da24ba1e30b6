"""Fit one of the ensemble's networks with JAX. Ranking needs only the weights."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from fitting.samples import CANDIDATE_COUNT, FEATURES, Example
from nogo.arrays import Array
from nogo.methods.interface import Model

UNITS = 14
STEPS, BATCH_SIZE, GAINED_PER_TERM, LEARNING_RATE, WEIGHT_DECAY = 900, 64, 12, 0.012, 0.35
# The loss of a gained gene is exp(-depth / REACH), so the safest fifth counts most. Its depth is
# measured in genes and in width, as by the two areas.
REACH, WIDTH_WEIGHT = 0.15, 0.15
# Each term sees the features scaled at random, and some see no source species, so that the
# network depends on nothing that another species may lack.
NOISE, NO_SOURCE_FRACTION = 0.25, 0.3
IS_BORROWED = np.array([group == "other species" for group in FEATURES.values()])
OPTIMISER = optax.adamw(
    optax.warmup_cosine_decay_schedule(0, LEARNING_RATE, 30, STEPS),
    b2=0.99,
    weight_decay=WEIGHT_DECAY,
)


def _compute_loss(weights: Any, rows: Any, shares: Any) -> Any:
    """A depth is the share of the candidates that score lower, with a smooth step for "lower"."""
    scores = rows @ weights["linear"] + jax.nn.relu(rows @ weights["inputs"]) @ weights["outputs"]
    gaps = scores[:, CANDIDATE_COUNT:, None] - scores[:, None, :CANDIDATE_COUNT]
    lower = 0.5 + 0.5 * gaps * jax.lax.rsqrt(1 + gaps * gaps)
    depths = jnp.einsum("tgc,tmc->tgm", lower, shares)
    return (jnp.exp(-depths / REACH) @ jnp.array([1 - WIDTH_WEIGHT, WIDTH_WEIGHT])).mean()


@jax.jit
def _update_weights(
    weights: Any, state: Any, rows: Any, scales: Any, shares: Any
) -> tuple[Any, Any]:
    gradients = jax.grad(_compute_loss)(weights, rows.astype(jnp.float32) * scales, shares)
    updates, state = OPTIMISER.update(gradients, state, weights)
    return optax.apply_updates(weights, updates), state


def _fit_member(
    pool: Sequence[Example], probabilities: Array, feature_mask: Array, seed: int
) -> Model:
    rng = np.random.default_rng(seed)
    weights = {
        "inputs": jnp.array(
            rng.normal(size=(len(feature_mask), UNITS)) * feature_mask[:, None] / 12
        ),
        "outputs": jnp.array(rng.normal(size=UNITS) * 0.05),
        "linear": jnp.zeros(len(feature_mask)),
    }
    state = OPTIMISER.init(weights)
    for batch_indices in rng.choice(len(pool), (STEPS, BATCH_SIZE), p=probabilities):
        rows = np.empty(
            (BATCH_SIZE, CANDIDATE_COUNT + GAINED_PER_TERM, len(feature_mask)), np.float16
        )
        for term_rows, index, offset in zip(
            rows, batch_indices, rng.integers(1000, size=len(batch_indices)), strict=True
        ):
            candidates = pool[index].features[:CANDIDATE_COUNT]
            gained = pool[index].features[CANDIDATE_COUNT:]
            term_rows[:CANDIDATE_COUNT] = candidates
            term_rows[CANDIDATE_COUNT:] = gained.take(
                range(offset, offset + GAINED_PER_TERM), 0, mode="wrap"
            )
        scales = feature_mask * (1 + NOISE * rng.normal(size=(BATCH_SIZE, 1, len(feature_mask))))
        scales[IS_BORROWED & (rng.random((BATCH_SIZE, 1, 1)) < NO_SOURCE_FRACTION)] = 0
        shares = np.array([pool[index].shares for index in batch_indices])
        weights, state = _update_weights(weights, state, rows, scales.astype(np.float32), shares)
    return {name: np.array(values) for name, values in weights.items()}


def fit_network(
    pool: Sequence[Example], probabilities: Array, feature_mask: Array, member_count: int
) -> Model:
    """Several small networks, averaged, are steadier than one large one."""
    members = [_fit_member(pool, probabilities, feature_mask, seed) for seed in range(member_count)]
    linear = sum(member["linear"] for member in members)  # x is max(x, 0) - max(-x, 0)
    return {
        "inputs": np.vstack([linear, -linear, *(member["inputs"].T for member in members)]),
        "outputs": np.concatenate([[1, -1], *(member["outputs"] for member in members)])
        / member_count,
    }

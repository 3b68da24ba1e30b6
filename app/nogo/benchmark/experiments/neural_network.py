"""The multi-label test's neural network, which has one hidden layer."""

from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from nogo.arrays import Array

HIDDEN_UNITS, DROPOUT = 256, 0.2
BATCH_SIZE, LEARNING_RATE = 128, 3e-3
EPOCHS = (5, 15, 40)  # predictions are recorded after each of these


@dataclass(frozen=True)
class TrainingTargets:
    """`target` and `weight` are genes x terms."""

    target: Array
    weight: Array
    # For the positive-unlabelled loss: a term's class prior divided by its known positive rate.
    prior: float | None = None


def cross_validate(
    features: Array, fold_targets: list[TrainingTargets], folds: Array, seed: int
) -> Array:
    """Return out-of-fold logits, as EPOCHS x genes x terms. `folds` has each gene's fold."""
    logits = np.empty((len(EPOCHS), *fold_targets[0].target.shape), np.float32)
    for fold, targets in enumerate(fold_targets):
        logits[:, folds == fold] = _train_and_predict(features, targets, folds != fold, seed + fold)
    return logits


def _train_and_predict(
    features: Array, targets: TrainingTargets, train_mask: Array, seed: int
) -> Array:
    """Return the logits of the genes outside `train_mask`, as EPOCHS x genes x terms."""
    x, target, weight = (
        torch.tensor(values[train_mask], dtype=torch.float32)
        for values in (features, targets.target, targets.weight)
    )
    generator = torch.Generator().manual_seed(seed)  # not global: trials run in parallel

    def initialize_layer(input_size: int, output_size: int) -> torch.Tensor:
        return (torch.rand(input_size, output_size, generator=generator) * 2 - 1) / input_size**0.5

    hidden_weights = initialize_layer(x.shape[1], HIDDEN_UNITS)
    output_weights = initialize_layer(HIDDEN_UNITS, target.shape[1])
    positive_rate = (target * weight).sum(0) / weight.sum(0).clamp(min=1)
    hidden_bias, output_bias = torch.zeros(HIDDEN_UNITS), positive_rate.logit(eps=1e-4)
    tensors = (hidden_weights, hidden_bias, output_weights, output_bias)
    parameters = [tensor.requires_grad_() for tensor in tensors]
    optimiser, predictions = torch.optim.AdamW(parameters, LEARNING_RATE, fused=True), []
    for epoch in range(1, max(EPOCHS) + 1):
        for batch in torch.randperm(len(x), generator=generator).split(BATCH_SIZE):
            hidden = (x[batch] @ hidden_weights + hidden_bias).relu()
            keep_mask = torch.rand(hidden.shape, generator=generator) > DROPOUT
            logits = hidden * keep_mask / (1 - DROPOUT) @ output_weights + output_bias
            optimiser.zero_grad()
            _compute_loss(logits, target[batch], weight[batch], targets.prior).backward()
            optimiser.step()
        if epoch in EPOCHS:
            with torch.no_grad():
                hidden = (torch.tensor(features[~train_mask]) @ hidden_weights + hidden_bias).relu()
                predictions.append((hidden @ output_weights + output_bias).numpy())
    return np.stack(predictions)


def _compute_loss(
    logits: torch.Tensor, target: torch.Tensor, weight: torch.Tensor, prior: float | None
) -> torch.Tensor:
    if prior is None:
        return binary_cross_entropy_with_logits(logits, target, weight)
    # Kiryo et al. 2017: subtract the unlabelled positives' contribution from the negatives' loss,
    # and clamp the result at zero.
    positives = prior * target
    negative_loss = ((1 - positives) * softplus(logits)).mean(0).clamp(min=0)
    return ((positives * softplus(-logits)).mean(0) + negative_loss).mean()

"""A tiny program for the torch learner, in double precision. It leaves what it saw in `folder`."""

import json
import os
from typing import Any, List

import torch
from torch import nn
from torch.utils.data import TensorDataset

from paddock.torch.training import Training

SAMPLES = 100


def build(
    device: torch.device,
    folder: str = "",
    rate: float = 0.05,
    stateful: bool = False,
    largest_pass: int = 1000,
) -> Training:
    """`stateful` adds buffers and random numbers, and gives the data as a plain list."""
    inputs = torch.randn(SAMPLES, 4, dtype=torch.float64)
    targets = inputs.sum(dim=1, keepdim=True).sin() + 1
    data = TensorDataset(torch.arange(SAMPLES), inputs, targets)
    extras: List[nn.Module] = [nn.BatchNorm1d(8), nn.Dropout(0.2)] if stateful else []
    model = nn.Sequential(nn.Linear(4, 8), *extras, nn.Tanh(), nn.Linear(8, 1)).double()
    # Weight decay must leave alone what has no gradient.
    model.register_parameter("unused", nn.Parameter(torch.ones(2, dtype=torch.float64)))
    passes = []

    def loss(model: nn.Module, batch: Any) -> torch.Tensor:
        indices, inputs, targets = batch
        passes.append(indices.tolist())
        return nn.functional.mse_loss(model(inputs), targets)

    def error(model: nn.Module) -> float:
        if folder:
            torch.save(model.state_dict(), os.path.join(folder, "state.pt"))
            with open(os.path.join(folder, "passes.json"), "w") as file:
                json.dump(passes, file)
        torch.rand(1)  # must not reach the training's random numbers
        return nn.functional.mse_loss(model(inputs), targets).item()

    return Training(
        model=model,
        data=[data[index] for index in range(SAMPLES)] if stateful else data,
        optimizer=torch.optim.SGD(model.parameters(), lr=rate, momentum=0.9, weight_decay=0.01),
        loss=loss,
        metric=error,
        largest_pass=largest_pass,
    )

"""A small convolutional net on Fashion-MNIST, as a program for Paddock's torch learner."""

import gzip
import os
from typing import List, Tuple

import torch
from torch import nn
from torch.utils.data import TensorDataset

from paddock.torch import Training

# Where Debian's dataset-fashion-mnist puts it.
FOLDER = "/usr/share/datasets/fashion-mnist"


def read_idx(path: str, header_bytes: int) -> torch.Tensor:
    with gzip.open(path) as file:
        return torch.frombuffer(bytearray(file.read()), dtype=torch.uint8, offset=header_bytes)


def read_set(folder: str, name: str) -> Tuple[torch.Tensor, torch.Tensor]:
    images = read_idx(os.path.join(folder, f"{name}-images-idx3-ubyte.gz"), 16)
    labels = read_idx(os.path.join(folder, f"{name}-labels-idx1-ubyte.gz"), 8)
    return images.view(-1, 1, 28, 28), labels.long()


def scaled(images: torch.Tensor) -> torch.Tensor:
    """From bytes to a mean of 0 and a deviation of 1."""
    return (images.float() - 73) / 90


def build(
    device: torch.device, learning_rate: float = 0.05, momentum: float = 0.9, folder: str = FOLDER
) -> Training:
    model = nn.Sequential(
        nn.Conv2d(1, 8, kernel_size=4, stride=2),
        nn.ReLU(),
        nn.Conv2d(8, 16, kernel_size=3, stride=2),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(16 * 6 * 6, 10),
    ).to(device)
    test_images, test_labels = (tensor.to(device) for tensor in read_set(folder, "t10k"))

    def loss(model: nn.Module, batch: List[torch.Tensor]) -> torch.Tensor:
        images, labels = batch
        return nn.functional.cross_entropy(model(scaled(images)), labels)

    def accuracy_and_loss(model: nn.Module) -> Tuple[float, float]:
        scores = torch.cat([model(scaled(images)) for images in torch.split(test_images, 250)])
        right = int((scores.argmax(dim=1) == test_labels).sum())
        return right / len(test_labels), float(nn.functional.cross_entropy(scores, test_labels))

    return Training(
        model=model,
        data=TensorDataset(*read_set(folder, "train")),
        optimizer=torch.optim.SGD(model.parameters(), lr=learning_rate, momentum=momentum),
        loss=loss,
        metric=accuracy_and_loss,
    )

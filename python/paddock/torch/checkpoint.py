"""All that a training must go back to when its simulated job restarts."""

import copy

import torch

from paddock.torch.generators import Generators
from paddock.torch.training import Training


class Checkpoint:
    """The parameters, buffers, optimiser state and random generators, as they were when made."""

    def __init__(self, training: Training, device: torch.device) -> None:
        self._training = training
        self._parameters = [each.detach().clone() for each in training.trained_parameters()]
        self._buffers = [each.clone() for each in training.model.buffers()]
        self._optimizer = copy.deepcopy(training.optimizer.state_dict())
        self._generators = Generators(device)

    def restore(self) -> None:
        """Goes back. It can be called many times."""
        training = self._training
        with torch.no_grad():
            for parameter, saved in zip(training.trained_parameters(), self._parameters):
                parameter.copy_(saved)
            for buffer, saved in zip(training.model.buffers(), self._buffers):
                buffer.copy_(saved)
        # The optimiser may adopt the tensors that it is given, and then change them.
        training.optimizer.load_state_dict(copy.deepcopy(self._optimizer))
        self._generators.restore()

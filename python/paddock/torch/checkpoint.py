"""All that a training must go back to when its simulated job restarts."""

import copy
import random
import sys

import torch

from paddock.torch.training import Training


class Checkpoint:
    """The parameters, buffers, optimiser state and random generators, as they were when made."""

    def __init__(self, training: Training, device: torch.device) -> None:
        self._training = training
        self._device = device
        self._parameters = [each.detach().clone() for each in training.trained_parameters()]
        self._buffers = [each.clone() for each in training.model.buffers()]
        self._optimizer = copy.deepcopy(training.optimizer.state_dict())
        self._python_random = random.getstate()
        self._torch_random = torch.get_rng_state()
        self._cuda_random = torch.cuda.get_rng_state(device) if device.type == "cuda" else None
        numpy = sys.modules.get("numpy")
        self._numpy_random = numpy.random.get_state() if numpy is not None else None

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
        random.setstate(self._python_random)
        torch.set_rng_state(self._torch_random)
        if self._cuda_random is not None:
            torch.cuda.set_rng_state(self._cuda_random, self._device)
        if self._numpy_random is not None:
            sys.modules["numpy"].random.set_state(self._numpy_random)

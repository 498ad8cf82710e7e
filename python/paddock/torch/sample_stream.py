"""The order in which the torch learner takes its samples."""

import torch


class SampleStream:
    """One epoch after another, each shuffled. A position means the same sample in every run of
    one seed, whatever the batches and whichever worker gets it."""

    def __init__(self, samples: int, seed: int) -> None:
        self._samples = samples
        self._seed = seed
        self._epoch = -1
        self._order = torch.empty(0)

    def take(self, first: int, count: int) -> torch.Tensor:
        """The indices in the data of `count` samples, from position `first` on."""
        pieces = []
        while count > 0:
            epoch, start = divmod(first, self._samples)
            piece = self._order_in(epoch)[start:start + count]
            pieces.append(piece)
            first += len(piece)
            count -= len(piece)
        return pieces[0] if len(pieces) == 1 else torch.cat(pieces)

    def _order_in(self, epoch: int) -> torch.Tensor:
        if epoch != self._epoch:
            # A CPU generator uses only the lowest 32 bits of its seed.
            generator = torch.Generator().manual_seed(self._seed * 1_000_003 + epoch)
            self._order = torch.randperm(self._samples, generator=generator)
            self._epoch = epoch
        return self._order

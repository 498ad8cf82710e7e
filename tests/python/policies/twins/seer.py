"""The twin of seer.c."""

from paddock.policies import BatchPolicy, BatchView


class Seer(BatchPolicy):
    """Relieves the slowest worker"""

    clairvoyant = True

    def decide(self, view: BatchView) -> list[int]:
        truth = view.truth
        assert truth is not None
        batch = list(view.batch)
        times_s = [curve.compute_s(size) for curve, size in zip(truth.curve, batch)]
        slowest = times_s.index(max(times_s))
        if batch[slowest] > 1:
            batch[slowest] -= 1
            batch[view.step % view.workers] += 1
        view.host.event("step", value=truth.step_s(batch))
        view.host.event("gain", value=truth.gain(2 * view.global_batch))
        view.host.event("curve", slowest, truth.curve[slowest].compute_s(3 * view.step))
        view.host.event("revision", value=100 * truth.speed_revision + truth.gain_revision)
        return batch

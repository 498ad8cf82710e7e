"""The twin of gambler.c."""

from paddock.policies import BatchPolicy, BatchView, Observation, gain, option


class Gambler(BatchPolicy):
    """Moves samples at random"""

    source = "A test"
    reconstruction = True
    stake = option.count("Samples", 1, min=1, max=100)
    mood = option.choice("Its events", ["calm", "bold"], "calm")
    think = option.time("Its charge", "1ms", max=1)
    odds = option.fraction("Of a change", 0.5)
    loud = option.flag("More events")

    def start(self, view: BatchView) -> None:
        host = view.host
        view.lasting["starts"] = view.lasting.get("starts", 0) + 1
        host.event("starts", value=view.lasting["starts"])
        host.event("first-draw", value=host.uniform())
        host.event("range", value=view.max_global - view.min_global + view.base_batch)
        for i, memory in enumerate(view.lasting_of):
            host.event("wins", i, memory.setdefault("wins", 0) + 1000 * view.max_batch[i])

    def observe(self, view: BatchView, seen: Observation) -> None:
        if self.loud:
            view.host.event("seen", 0, seen.compute_s[0] + seen.comm_s)
            view.host.event("gain", value=gain(seen.grad_sqr, seen.grad_var, 2))

    def decide(self, view: BatchView) -> list[int]:
        host = view.host
        batch = list(view.batch)
        loser = int(host.uniform() * view.workers)
        winner = int(host.uniform() * view.workers)
        if host.uniform() < self.odds and batch[loser] > self.stake:
            batch[loser] -= self.stake
            batch[winner] += self.stake
            view.lasting_of[winner]["wins"] += 1
            host.event(self.mood, winner, view.epoch + view.now_s)
            host.charge(self.think)
        return batch

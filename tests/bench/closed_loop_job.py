"""One rank of closed_loop.py's real job: closed_loop_job.py FOLDER RANK.

It runs the trials of FOLDER/trials.json, and leaves their logs in FOLDER. They take turns of a few
steps, so that a machine whose speed drifts treats all alike.
"""

import copy
import json
import os
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist
from paddock.torch import Controller
from torch.nn.functional import cross_entropy
from torch.nn.parallel import DistributedDataParallel


def make_net():
    torch.manual_seed(0)
    nn = torch.nn
    return nn.Sequential(
        nn.Conv2d(1, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2),
        nn.Conv2d(16, 32, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2),
        nn.Flatten(), nn.Linear(32 * 7 * 7, 128), nn.ReLU(), nn.Linear(128, 10),
    )


class Images:
    """As many samples as a trial needs, from a few random ones."""

    def __init__(self, samples):
        self.samples = samples
        self.images = torch.randn(1024, 1, 28, 28)
        self.labels = torch.randint(0, 10, (1024,))

    def __len__(self):
        return self.samples

    def __getitem__(self, index):
        return index % 1024

    def collate(self, indices):
        return self.images[indices], self.labels[indices]


class Trial:
    """One job, which trains a turn at a time and keeps a clock of its own."""

    def __init__(self, plan, rank):
        self.plan = plan
        self.rank = rank
        self.time_s = 0.0
        net = make_net()
        self.spare = copy.deepcopy(net)
        self.model = DistributedDataParallel(net)
        self.optimizer = torch.optim.SGD(net.parameters(), lr=0.01, momentum=0.9)
        self.data = Images(plan["steps_a_turn"] * plan["global"])
        self.train_plainly()  # a warm-up
        self.controller = plan["policy"] and Controller(
            self.model, self.optimizer, self.data, policy=plan["policy"],
            global_batch=plan["global"], collate=self.data.collate, log=plan["name"] + ".csv")

    def train_plainly(self):
        """DDP as it is used without Paddock."""
        for part in torch.randperm(len(self.data) // 2).split(self.plan["global"] // 2):
            images, labels = self.data.collate([self.data[index] for index in part.tolist()])
            cross_entropy(self.model(images), labels).backward()
            self.optimizer.step()
            self.optimizer.zero_grad()

    def is_slow(self, now_s):
        return self.rank == 1 and any(start_s <= now_s < start_s + length_s
                                      for start_s, length_s in self.plan["slow"])

    def train_steered(self, turn, began_s):
        for images, labels in self.controller.epoch(turn):
            if self.is_slow(self.time_s + time.perf_counter() - began_s):
                # The same passes twice more, on a copy: three times the work a sample.
                for _ in range(2):
                    cross_entropy(self.spare(images), labels).backward()
            self.controller.step(cross_entropy(self.model(images), labels))

    def take_turn(self, turn):
        dist.barrier()
        began_s = time.perf_counter()
        if self.controller:
            self.train_steered(turn, began_s)
        else:
            self.train_plainly()
        self.time_s += time.perf_counter() - began_s


def main():
    os.chdir(sys.argv[1])
    rank = int(sys.argv[2])
    os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[rank]})
    torch.set_num_threads(1)
    store = Path("store").resolve().as_uri()
    dist.init_process_group("gloo", init_method=store, rank=rank, world_size=2)
    plans = json.loads(Path("trials.json").read_text())
    trials = [Trial(plan, rank) for plan in plans["trials"]]
    for turn in range(plans["turns"]):
        for trial in trials if turn % 2 == 0 else reversed(trials):
            trial.take_turn(turn)
    if rank == 0:
        times_s = {trial.plan["name"]: trial.time_s for trial in trials}
        Path("times.json").write_text(json.dumps(times_s))
    dist.destroy_process_group()


if __name__ == "__main__":
    main()

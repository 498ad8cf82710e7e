"""One rank of closed_loop.py's real job: closed_loop_job.py FOLDER RANK.

It runs each trial of FOLDER/trials.json, and leaves the trial's log in FOLDER.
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

WARM_UP_STEPS = 5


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


def is_slow(trial, now_s):
    return any(start_s <= now_s < start_s + length_s for start_s, length_s in trial["slow"])


def run_steered(trial, rank, model, optimizer, data, spare):
    controller = Controller(model, optimizer, data, policy=trial["policy"],
                            global_batch=trial["global"], collate=data.collate,
                            log=trial["name"] + ".csv")
    began_s = time.perf_counter()
    for images, labels in controller.epoch(0):
        if rank == 1 and is_slow(trial, time.perf_counter() - began_s):
            # The same passes twice more, on a copy: three times the work a sample.
            for _ in range(2):
                cross_entropy(spare(images), labels).backward()
        controller.step(cross_entropy(model(images), labels))
    controller.close()
    return time.perf_counter() - began_s


def run_plain(trial, model, optimizer, data):
    """DDP as it is used without Paddock."""
    order = torch.randperm(len(data) // 2)
    began_s = time.perf_counter()
    for part in order.split(trial["global"] // 2):
        images, labels = data.collate([data[index] for index in part.tolist()])
        cross_entropy(model(images), labels).backward()
        optimizer.step()
        optimizer.zero_grad()
    return time.perf_counter() - began_s


def run_trial(trial, rank):
    net = make_net()
    spare = copy.deepcopy(net)
    model = DistributedDataParallel(net)
    optimizer = torch.optim.SGD(net.parameters(), lr=0.01, momentum=0.9)
    run_plain(trial, model, optimizer, Images(WARM_UP_STEPS * trial["global"]))
    data = Images(trial["steps"] * trial["global"])
    if trial["policy"] is None:
        return run_plain(trial, model, optimizer, data)
    return run_steered(trial, rank, model, optimizer, data, spare)


def main():
    os.chdir(sys.argv[1])
    rank = int(sys.argv[2])
    os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[rank]})
    torch.set_num_threads(1)
    store = Path("store").resolve().as_uri()
    dist.init_process_group("gloo", init_method=store, rank=rank, world_size=2)
    trials = json.loads(Path("trials.json").read_text())
    times_s = {trial["name"]: run_trial(trial, rank) for trial in trials}
    if rank == 0:
        Path("times.json").write_text(json.dumps(times_s))
    dist.destroy_process_group()


if __name__ == "__main__":
    main()

"""One rank of the controller's tests: ranks.py FOLDER RANK. It saves what each case returns."""

import json
import os
import sys
from pathlib import Path

import torch
import torch.distributed as dist
from paddock.torch import Controller
from torch.nn.parallel import DistributedDataParallel

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
SAMPLES = 103
GLOBAL = 20
SCRIPT = [[10, 10], [17, 3], [0, 20], [1, 19], [20, 0], [6, 14], [13, 7]]


def make_problem(normalises=False):
    torch.manual_seed(0)
    inputs = torch.randn(SAMPLES, 6, dtype=torch.float64)
    labels = torch.randint(0, 3, (SAMPLES,))
    middle = torch.nn.BatchNorm1d(16) if normalises else torch.nn.Tanh()
    net = torch.nn.Sequential(torch.nn.Linear(6, 16), middle, torch.nn.Linear(16, 3)).double()
    optimizer = torch.optim.SGD(net.parameters(), lr=0.1, momentum=0.9)
    return net, optimizer, list(zip(inputs, labels, range(SAMPLES)))


def scripted(script):
    program = str(Path(__file__).with_name("scripted.py"))
    options = {"program": program, "interpreter": sys.executable, "config": json.dumps(script)}
    return {"policy": "external", "options": options}


def train(epochs=2, normalises=False, samples=SAMPLES, **arguments):
    net, optimizer, dataset = make_problem(normalises)
    model = DistributedDataParallel(net, bucket_cap_mb=0.0001)
    arguments.setdefault("global_batch", GLOBAL)
    controller = Controller(model, optimizer, dataset[:samples], **arguments)
    steps, seen, broadcasts = [], [], 0
    for epoch in range(epochs):
        for inputs, labels, indices in controller.epoch(epoch):
            broadcasts += model.will_sync_module_buffers()
            seen.append(indices.tolist())
            if controller.backward(torch.nn.functional.cross_entropy(model(inputs), labels)):
                controller.update()
                steps.append({**vars(controller.last_step), "passes": seen, "epoch": epoch,
                              "gain": controller.gain})
                seen = []
    controller.close()
    flat = torch.cat([parameter.flatten() for parameter in net.parameters()])
    means = net[1].running_mean.tolist() if normalises else None
    return {"parameters": flat.tolist(), "steps": steps, "means": means,
            "broadcasts_in_passes": broadcasts}


def leave_within_a_step():
    net, optimizer, dataset = make_problem()
    model = DistributedDataParallel(net)
    controller = Controller(model, optimizer, dataset, global_batch=GLOBAL, max_batch=4)
    for epoch in range(2):
        for inputs, labels, _ in controller.epoch(epoch):
            controller.step(torch.nn.functional.cross_entropy(model(inputs), labels))
            break


def cases(rank):
    hangs = scripted([[10, 10], "hang"])
    return {
        "uneven": lambda: train(log="uneven.csv", **scripted(SCRIPT)),
        "accumulated": lambda: train(max_batch=[4, 9][rank], **scripted(SCRIPT)),
        "normalised": lambda: train(
            1, True, 60, max_batch=[4, 20][rank], **scripted([[12, 8], [0, 20], [20, 0]])
        ),
        "benched": lambda: train(1, True, 20, **scripted([[0, 20]])),
        "grown": lambda: train(1, max_global_batch=40, **scripted([[10, 10], [25, 15]])),
        "saddle": lambda: train(4, policy="saddle", options={"z": 4}),
        "python": lambda: train(policy=EXAMPLES / "python" / "shares.py"),
        "dies": lambda: train(**scripted([[10, 10], [10, 10], "die"])),
        "hangs": lambda: train(policy="external", options={**hangs["options"], "timeout": "2s"}),
        "nan": lambda: train(**scripted([[10, 10], "nan"])),
        "illegal": lambda: train(**scripted([[10, 10], [10, 11]])),
        "clairvoyant": lambda: train(policy="oracle"),
        "bad option": lambda: train(policy="saddle", options={"zz": 1}),
        "log exists": lambda: train(log="uneven.csv"),
        "bad on one rank": lambda: train(max_batch=[8, 0][rank]),
        "left": leave_within_a_step,
        "disagree": lambda: train(seed=rank),
    }


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    rank = int(sys.argv[2])
    torch.set_num_threads(1)
    store = Path("store").resolve().as_uri()
    dist.init_process_group("gloo", init_method=store, rank=rank, world_size=2)
    results = {}
    for name, case in cases(rank).items():
        try:
            results[name] = case()
        except Exception as error:
            results[name] = {"error": f"{type(error).__name__}: {error}"}
    Path(f"{rank}.json").write_text(json.dumps(results))
    dist.barrier()
    dist.destroy_process_group()

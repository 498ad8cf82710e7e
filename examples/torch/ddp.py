"""A small job that SADDLE steers: torchrun --nproc_per_node 2 ddp.py"""

import torch
import torch.distributed as dist
from paddock.torch import Controller
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import TensorDataset

dist.init_process_group("gloo")
torch.manual_seed(0)
points = torch.randn(8192, 64)
dataset = TensorDataset(points, points[:, :10].argmax(dim=1))
model = DistributedDataParallel(
    torch.nn.Sequential(torch.nn.Linear(64, 256), torch.nn.ReLU(), torch.nn.Linear(256, 10))
)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)

controller = Controller(
    model, optimizer, dataset, policy="saddle", global_batch=256, log="steps.csv", overwrite=True
)
for epoch in range(3):
    for inputs, labels in controller.epoch(epoch):
        controller.step(torch.nn.functional.cross_entropy(model(inputs), labels))
    if dist.get_rank() == 0 and controller.last_step is not None:
        print(f"epoch {epoch}: loss {controller.last_step.loss:.3f}, batches {controller.batches}")
dist.destroy_process_group()

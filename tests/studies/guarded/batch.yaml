# Unlike GPUs and a passing straggler, for long enough that every policy has reacted to both.
version: 1
platform: mixed-16
workload: cifar10
batch: {global: 2048}
jitter: 2%
disturbances:
  - {kind: slow-gpu, gpu: 3, factor: 3, at: 3s, for: 2s}
stop: {epochs: 6}
allreduce: ring

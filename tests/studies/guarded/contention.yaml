# Streams that come and go on the nodes of a memory-bound job.
version: 1
platform:
  nodes: [{count: 2, gpus: 16, gpu: core, interconnect: pcie4, nic: fdr}]
  host: {like: onload, gpudirect: true}
  control: {reconfigure: 1ms}
workload:
  gradient: 8B
  compute:
    core: {fixed: 100ms, per_sample: 0s}
host: stream
streams:
  - {kind: staging, rate: 3.5GB/s, for: 1s, every: 2s, placement: random}
stop: {steps: 40}
allreduce: ring

# Workers of two speeds under parameter servers.
version: 1
platform:
  nodes:
    - {count: 3, gpus: 2, gpu: fast, interconnect: pcie3, nic: edr}
    - {count: 1, gpus: 2, gpu: slow, interconnect: pcie3, nic: edr}
workload:
  gradient: 4MB
  compute:
    fast: {fixed: 2ms, per_sample: 0.5ms}
    slow: {fixed: 2ms, per_sample: 1ms}
  learner:
    base_batch: 64
    curve: [[0, 0], [200, 1]]
    target: 0.9
    noise: {64: [[0, 1, 4], [200, 1, 4]], 1024: [[0, 1, 4], [200, 1, 4]]}
batch: {global: 1024}
servers: {shards: 2}
staleness_penalty: 0.1
jitter: 10%

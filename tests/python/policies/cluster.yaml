# Unlike GPUs, with a price on every decision, so that a hook too many or too few shows.
version: 1
platform:
  nodes:
    - {count: 1, gpus: 2, gpu: fast, interconnect: nvswitch-a100, nics: 2, nic: hdr}
    - {count: 1, gpus: 2, gpu: slow, interconnect: pcie3, nic: edr}
  control: {decide: 50us, per_worker: 5us, reconfigure: 1ms}
workload:
  gradient: 4MB
  samples: 2000
  compute:
    fast: {fixed: 2ms, per_sample: 0.1ms, max_batch: 64}
    slow: {measured: [[8, 9ms], [16, 8ms], [32, 20ms], [48, 26ms]]}
  learner:
    base_batch: 16
    curve: [[0, 0], [100000, 1]]
    noise: {16: [[0, 1, 2], [1000, 0.1, 4]], 1024: [[0, 1, 2], [1000, 0, 4]]}
batch: {global: 128}
jitter: 5%
stop: {steps: 30}

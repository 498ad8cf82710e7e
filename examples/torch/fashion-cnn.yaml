# A PyTorch model as the learner, on the cluster and with the times of the scenario `fashion-mixed`.
# Run it with --allow-code. All policies train for the same two epochs, so that both the time to
# the target and the final accuracy can be compared.
version: 1
platform:
  nodes:
    - {gpus: 2, gpu: a100, interconnect: nvswitch-a100, nic: edr}
    - {gpus: 2, gpu: rtx6000, interconnect: pcie3, nic: edr}
    - {gpus: 2, gpu: rtx2080ti, interconnect: pcie3, nic: edr}
    - {gpus: 2, gpu: t4, interconnect: pcie3, nic: edr}
    - {count: 2, gpus: 0, nic: edr}
  control: {decide: 50us, per_worker: 1us, reconfigure: 2ms}  # assumed
workload:
  name: fashion-cnn
  gradient: 28296B  # 7,074 parameters
  # The small network stands in for a real one. Times a sample are the slopes of the measured
  # cifar10 curves; the time a pass is assumed, and is far below those curves' floors.
  compute:
    a100: {fixed: 0.1ms, per_sample: 0.093ms}
    rtx6000: {fixed: 0.1ms, per_sample: 0.256ms}
    rtx2080ti: {fixed: 0.1ms, per_sample: 0.265ms}
    t4: {fixed: 0.1ms, per_sample: 0.698ms}
  learner:
    kind: torch
    program: fashion_cnn.py
    options: {learning_rate: 0.1, momentum: 0.9}
    target: 0.85
    schedule: cosine
    epochs: 2
    evaluate_every: 6000
stop: {epochs: 2}
batch: {global: 256}
servers: {shards: 2, update: 10us, update_rate: 5GB/s}  # assumed
jitter: 5%
disturbances:
  - {kind: slow-gpu, factor: 4, every: 500ms, for: 250ms}

# Two GPUs whose times can be worked out by hand. With 100 samples each, `fast` computes for 110 ms
# and `slow` for 310 ms. The ring takes 2 x (1 ms + 50 MB / 1 GB/s) = 102 ms.
version: 1
platform:
  gpus: [{name: g0, type: fast}, {name: g1, type: slow}]
  links:
    - {between: [g0, g1], bandwidth: 1GB/s, latency: 1ms}
workload:
  gradient: 100MB
  compute:
    fast: {fixed: 10ms, per_sample: 1ms}
    slow: {fixed: 10ms, per_sample: 3ms}
batch: {global: 200}
stop: {steps: 10}
allreduce: ring

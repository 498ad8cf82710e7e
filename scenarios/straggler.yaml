# One A100 runs three times slower for five seconds.
version: 1
platform: mixed-16
workload: cifar10
batch: {policy: saddle, scale: false, global: 2048}
jitter: 2%
disturbances:
  - {kind: slow-gpu, gpu: 3, factor: 3, at: 10s, for: 5s}
stop: {steps: 500}

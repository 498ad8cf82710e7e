# BERT on a DGX-1 whose doubled NVLink from GPU 0 to GPU 1 drops to a twentieth of its rate.
version: 1
platform: dgx1
workload: bert
batch: {policy: static, global: 96}
allreduce: {policy: tars}
disturbances:
  - {kind: slow-link, between: [gpu0, gpu1], factor: 20, at: 10s}
stop: {steps: 1000}

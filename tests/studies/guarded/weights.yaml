# Real SGD, since only that feels the weights which a sync policy gives to stale gradients.
version: 1
platform:
  nodes: [{count: 2, gpu: fast, nic: edr}, {count: 2, gpu: slow, nic: edr}]
workload:
  shape: {kind: mlp, layers: [2, 8, 2]}
  compute: {fast: {per_sample: 1ms}, slow: {per_sample: 3ms}}
  learner: {kind: mlp, data: points.csv, test: points.csv, learning_rate: 0.05}
batch: {global: 16}
servers: {shards: 1}
stop: {steps: 30}

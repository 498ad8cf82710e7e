# A real learner on data that the test writes.
platform: {gpus: [{name: g0, type: any}]}
workload:
  shape: {kind: mlp, layers: [2, 8, 2]}
  compute: {any: {fixed: 1ms, per_sample: 0s}}
  learner: {kind: mlp, data: blobs.csv, learning_rate: 0.1, epochs: 20}
batch: {global: 20}

# One GPU and a learner whose times can be worked out by hand. A step of B samples takes
# 100 ms + B x 1 ms. The gradient is all noise, so a step gains B / 10, and the metric is a
# thousandth of the summed gain. The target therefore needs 5,000 samples.
platform: {gpus: [{name: g0, type: any}]}
workload:
  gradient: 1MB
  compute: {any: {fixed: 100ms, per_sample: 1ms}}
  learner:
    kind: noise
    metric: accuracy
    target: 0.4999
    base_batch: 10
    curve: [[0, 0], [1000, 1]]
    noise: {10: [[0, 0, 1]], 1000: [[0, 0, 1]]}
batch: {policy: static, global: 100}

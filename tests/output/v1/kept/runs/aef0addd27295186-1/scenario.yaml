version: 1
platform:
  version: 1
  gpus:
    - {name: g0, type: fast}
    - {name: g1, type: slow}
  switches: [s0]
  links:
    - {between: ["g[0-1]", s0], bandwidth: 1GB/s, latency: 0.5ms}
  name: graph
workload:
  version: 1
  gradient: 100MB
  compute:
    fast: {fixed: 10ms, per_sample: 1ms, max_batch: 512}
    slow: {measured: [[10, 40ms], [200, 610ms]]}
  samples: 2000
  learner:
    kind: noise
    metric: accuracy
    target: 0.9
    base_batch: 200
    curve: [[0, 0], [100, 0.95]]
    noise: {200: [[0, 1, 2], [100, 1, 4]], 400: [[0, 1, 2], [100, 1, 4]]}
  name: workload
batch: {policy: static, global: 200}
sync: {policy: bsp}
allreduce: {policy: ring}
stop: {steps: 3}
seed: 1
name: scenario
traces: {detail: steps}

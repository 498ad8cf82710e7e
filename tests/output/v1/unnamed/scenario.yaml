platform:
  gpus:
    - {name: "g[0-3]", type: any}
  links:
    - {between: [g0, g1], bandwidth: 1GB/s, latency: 0}
    - {between: [g1, g2], bandwidth: 1GB/s, latency: 0}
    - {between: [g2, g3], bandwidth: 1GB/s, latency: 0}
workload: {gradient: 10MB, compute: {any: {per_sample: 1ms}}}
batch: {policy: static, global: 100}
stop: {steps: 1}
traces: {detail: steps}
jobs:
  - {gpus: [0, 1]}
  - {gpus: [2, 3], allreduce: {policy: tree}}
name: u
version: 1
seed: 1

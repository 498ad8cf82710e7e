platform: cluster.yaml
workload: workload.yaml
sync: {policy: ssp, staleness: 2}
servers: {shards: 2, at: [0, 1], update: 1ms}
staleness_penalty: 0.1
observe: {noise: 1%, delay: 2}
host: lammps
contention: {policy: throttle, interval: 10ms}
streams: [{kind: staging, rate: 1GB/s, for: 1s, every: 2s, nodes: [0-1], peer: 2}]
disturbances:
  - {kind: slow-gpu, gpu: [0-2], trace: stragglers.yaml, period: 1s}
  - {kind: slow-link, node: 1, factor: 2, every: 3s, for: 1s}
traces: {detail: workers, every: 2}

# Steps of 1 s. The only checkpoint is the start, so a failure undoes everything.
platform: {nodes: [{count: 2, gpus: 1, gpu: any, nic: edr}]}
workload: {gradient: 1kB, compute: {any: {fixed: 1s, per_sample: 0s}}}
batch: {global: 10}
recovery: {mode: restart, restart: 1s}
stop: {time: 99.5s}
disturbances: [{kind: fail-node, node: 1, at: 1000s, for: 1s}]

version: 1
nodes:
  - {count: 4, gpus: 4, gpu: v100, interconnect: nvlink-v100, nics: 2, nic: edr}
fabric: {kind: fat-tree}

version: 1
nodes:
  - {count: 2, gpus: 8, gpu: a100, interconnect: nvswitch-a100, nics: 8, nic: hdr}
fabric: {kind: fat-tree, rails: true}

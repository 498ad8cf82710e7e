version: 1
source: Eight nodes like a DGX A100, two to a leaf of a 4:1 fat tree. No overheads are charged.
nodes:
  - {count: 8, gpus: 8, gpu: a100, interconnect: nvswitch-a100, nics: 8, nic: hdr}
fabric: {kind: fat-tree, radix: 20, oversubscription: 4}

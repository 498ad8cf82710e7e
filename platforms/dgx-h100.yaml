version: 1
nodes:
  - {count: 2, gpus: 8, gpu: h100, interconnect: {like: nvswitch-h100, reduces: true}, nics: 8, nic: ndr}
fabric: {kind: fat-tree, rails: true}

version: 1
source: Three nodes like a DGX A100, but with four NICs each, on one switch. No overheads are charged.
nodes:
  - {count: 3, gpus: 8, gpu: a100, interconnect: nvswitch-a100, nics: 4, nic: hdr}
fabric: {kind: switch}

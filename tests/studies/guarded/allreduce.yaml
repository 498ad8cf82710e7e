# Steps that are nearly all communication, within nodes and between them.
version: 1
platform:
  nodes: [{count: 2, gpus: 4, gpu: any, interconnect: nvswitch-a100, nics: 2, nic: edr}]
workload:
  gradient: 64MB
  compute:
    any: {fixed: 1us, per_sample: 0s}
stop: {steps: 2}

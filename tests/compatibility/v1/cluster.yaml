version: 1
nodes:
  - {count: 2, gpus: 2, gpu: fast, interconnect: nvswitch-a100, nics: 2, nic: hdr}
  - {count: 1, gpus: 1, gpu: slow, nic: {bandwidth: 100Gb/s, latency: 1us}}
fabric: {kind: fat-tree, radix: 4, oversubscription: 1, rails: true}
control: {decide: 1ms, reconfigure: 2ms}
profiles: {fast: {like: a100, speedup: 1.5}}

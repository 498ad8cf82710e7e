version: 1
source: An assumed cluster of four GPU types that have measured times. Its control costs are assumed.
nodes:
  - {count: 1, gpus: 4, gpu: a100, interconnect: nvswitch-a100, nics: 1, nic: edr}
  - {count: 1, gpus: 4, gpu: rtx6000, interconnect: pcie3, nics: 1, nic: edr}
  - {count: 1, gpus: 4, gpu: rtx2080ti, interconnect: pcie3, nics: 1, nic: edr}
  - {count: 1, gpus: 4, gpu: t4, interconnect: pcie3, nics: 1, nic: edr}
fabric: {kind: switch}
control: {decide: 50us, per_worker: 1us, reconfigure: 2ms}

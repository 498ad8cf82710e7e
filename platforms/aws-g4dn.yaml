version: 1
nodes:
  - {count: 4, gpus: 4, gpu: t4, interconnect: pcie3, nics: 1, nic: eth50}
fabric: {kind: switch}

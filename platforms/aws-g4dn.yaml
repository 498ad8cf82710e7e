# Made by `paddock validate`, for the allreduce policy `nccl`. Errors: docs/validation.md.
version: 1
name: aws-g4dn
source: "The testbed of Pollux (OSDI 2021), AWS g4dn.12xlarge. Fitted to its step times on 1 to 3 nodes, github.com/petuum/adaptdl (Apache-2.0). The NIC's figure is what NCCL reached over TCP, not its 50 Gb/s."
nodes:
  - count: 4
    gpus: 4
    gpu: t4
    interconnect:
      like: pcie3
      bandwidth: 1.839GB/s  # fitted
      latency: 501.1ns  # fitted
    nics: 1
    nic:
      like: eth50
      bandwidth: 607.3MB/s  # fitted
      latency: 15.54us  # fitted
fabric: {kind: switch}
tuning: {nccl: {ll128: false}}

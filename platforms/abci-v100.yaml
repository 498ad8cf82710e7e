# Made by `paddock validate`, for the allreduce policy `nccl`. Errors: docs/validation.md.
version: 1
name: abci-v100
source: "ABCI's V100 nodes under NCCL 2.8. Fitted to the logs of github.com/aistabci/abci2.0benchmark (MIT) on 1 to 4 nodes. A full fat tree is assumed."
nodes:
  - count: 4
    gpus: 4
    gpu: v100
    interconnect:
      like: nvlink-v100
      bandwidth: 123.1GB/s  # fitted
      latency: 349.2ns  # fitted
    nics: 2
    nic:
      like: edr
      bandwidth: 10.13GB/s  # fitted
      latency: 235.6ns  # fitted
fabric: {kind: fat-tree}
tuning:
  nccl:
    nics_per_gpu: 1
    launch: 6.089us  # fitted
    proxy: 2.917us  # fitted
    ll128_sync: 1.785us  # fitted
    simple_sync: 12.45us  # fitted
    ll_copy: 1.979GB/s  # fitted
    ll128_copy: 1.397GB/s  # fitted
    simple_copy: 19.18GB/s  # fitted
    ll_efficiency: 29.12%  # fitted
    tree_efficiency: 94.91%  # fitted

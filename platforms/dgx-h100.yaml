# Made by `paddock validate`, for the allreduce policy `nccl`. Errors: docs/validation.md.
version: 1
name: dgx-h100
source: "Fitted to logs of github.com/NVIDIA/dgxc-benchmarking (MIT) and github.com/xxrjun/nccl-tests-cluster (Apache-2.0) on up to 10 GPUs. A full rail-optimised fat tree without SHARP is assumed."
nodes:
  - count: 2
    gpus: 8
    gpu: h100
    interconnect:
      like: nvswitch-h100
      reduces: true
      bandwidth: 322GB/s  # fitted
      latency: 258.2ns  # fitted
    nics: 8
    nic:
      like: ndr
      bandwidth: 48.64GB/s  # fitted
      latency: 740.2ns  # fitted
fabric: {kind: fat-tree, rails: true}
tuning:
  nccl:
    nics_per_gpu: 1
    launch: 6.329us  # fitted
    proxy: 2.599us  # fitted
    ll128_sync: 163.4ns  # fitted
    simple_sync: 4.564us  # fitted
    switch_sync: 25.14us  # fitted
    ll_copy: 379.4MB/s  # fitted
    ll128_copy: 12.55GB/s  # fitted
    simple_copy: 4.826GB/s  # fitted
    switch_efficiency: 96.96%  # fitted

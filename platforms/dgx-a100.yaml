# Made by `paddock validate`, for the allreduce policy `nccl`. Errors: docs/validation.md.
version: 1
name: dgx-a100
source: "Fitted to a one-node log of github.com/microsoft/superbenchmark (MIT). The NICs are assumed to reach 95% of HDR's rate, on a full rail-optimised fat tree."
nodes:
  - count: 2
    gpus: 8
    gpu: a100
    interconnect:
      like: nvswitch-a100
      bandwidth: 234.7GB/s  # fitted
      latency: 735.6ns  # fitted
    nics: 8
    nic: {like: hdr, bandwidth: 190Gb/s}
fabric: {kind: fat-tree, rails: true}
tuning:
  nccl:
    nics_per_gpu: 1
    launch: 5.153us  # fitted
    floor: 35.57us  # fitted
    ll128_sync: 1.063us  # fitted
    simple_sync: 2.327us  # fitted
    ll_copy: 3.678GB/s  # fitted
    ll128_copy: 4.438GB/s  # fitted
    simple_copy: 4.446GB/s  # fitted
    ll_efficiency: 25.07%  # fitted

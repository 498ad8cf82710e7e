# Two nodes whose figures can be worked out by hand. Undisturbed, the run takes 10 x 100 ms, all of
# it on hosts whose four cores and 10 GB/s bus it fills. A stream writes 2 GB/s to the first.
version: 1
platform:
  nodes:
    - {count: 2, gpus: 1, gpu: any, pcie: {bandwidth: 1TB/s}, nic: {bandwidth: 100GB/s}}
  host:
    memory: 10GB/s
    cache: 10MB
    cores: 4
    nic: offload
    core_rate: 4GB/s
    dwell: 0s
    offload_card: 1GB/s
    gpudirect: true
    copy: 2GB/s
workload:
  gradient: 0
  compute:
    any: {fixed: 100ms, per_sample: 0s}
host: {like: stream}
streams:
  - {kind: staging, nodes: 0, rate: 2GB/s, for: inf}
stop: {steps: 10}
allreduce: ring

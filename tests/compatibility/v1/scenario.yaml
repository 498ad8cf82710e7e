# With 100 samples, `slow` computes for 310 ms, and the ring takes 2 x (1 ms + 50 MB / 1 GB/s).
version: 1
platform: graph.yaml
workload: workload.yaml
batch: {policy: static, global: 200}
sync: {policy: bsp}
allreduce: {policy: ring}
stop: {steps: 3}
seed: 1

# CIFAR-10 to 94% on sixteen unlike GPUs.
version: 1
platform: mixed-16
workload: cifar10
batch: {policy: saddle, global: 512}
jitter: 2%

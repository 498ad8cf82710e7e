# The demo's cluster under a policy that is a program of its own. Run it with --allow-code.
version: 1
name: external
platform: mixed-16
workload: cifar10
batch: {policy: external, program: proportional.py, global: 2048}
jitter: 2%

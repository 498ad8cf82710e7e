version: 1
platform: calibrated.yaml
workload: model.yaml
batch: {policy: static, global: 256}
stop: {steps: 20}

# An estimate: the rates of the type that it is like, scaled by these published peaks.
version: 2
source: github.com/winston-zhang-orz/gpu-specs, specs.md
device: NVIDIA A100 SXM4 40GB
like: a100-pcie-40gb
fp32_tflops: 19.5
tensor_tflops: 312  # dense fp16
bandwidth: 1555GB/s
memory: 40GiB

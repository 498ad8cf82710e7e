# An estimate: the rates of the type that it is like, scaled by these published peaks.
version: 2
source: github.com/winston-zhang-orz/gpu-specs, specs.md
device: NVIDIA V100 SXM2 32GB
like: v100
fp32_tflops: 15.7
tensor_tflops: 125  # dense fp16
bandwidth: 900GB/s
memory: 32GiB

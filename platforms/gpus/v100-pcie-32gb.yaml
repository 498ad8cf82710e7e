# An estimate: the rates of the type that it is like, scaled by these published peaks.
version: 2
source: github.com/winston-zhang-orz/gpu-specs, specs.md
device: NVIDIA V100 PCIe 32GB
like: v100-pcie
fp32_tflops: 14.1
tensor_tflops: 112  # dense fp16
bandwidth: 900GB/s
memory: 32GiB

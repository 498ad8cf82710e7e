# An estimate: the rates of the type that it is like, scaled by these published peaks.
version: 2
source: github.com/VladislavDuma/gpu_specs
device: NVIDIA H100 PCIe 80GB
like: h100
fp32_tflops: 51.2
tensor_tflops: 756  # dense fp16
bandwidth: 2000GB/s
memory: 80GiB
multiprocessors: 114  # assumed

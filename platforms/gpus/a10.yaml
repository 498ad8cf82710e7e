# An estimate: the rates of the type that it is like, scaled by these published peaks.
version: 2
source: github.com/VladislavDuma/gpu_specs
device: NVIDIA A10
like: a40
fp32_tflops: 31.2
tensor_tflops: 125  # dense fp16
bandwidth: 600GB/s
memory: 23028MiB
multiprocessors: 72  # assumed

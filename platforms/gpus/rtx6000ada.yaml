# An estimate: the rates of the type that it is like, scaled by these published peaks.
version: 2
source: github.com/VladislavDuma/gpu_specs
device: NVIDIA RTX 6000 Ada Generation
like: l40s
fp32_tflops: 91.1
tensor_tflops: 364  # dense fp16
bandwidth: 960GB/s
memory: 49140MiB

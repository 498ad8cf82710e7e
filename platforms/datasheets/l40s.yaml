# Published peaks, but for those that are marked.
version: 2
source: github.com/VladislavDuma/gpu_specs
device: NVIDIA L40S
fp32_tflops: 91.6
tensor_tflops: 366  # dense fp16
tf32_tflops: 183  # assumed: half of fp16
fp8_tflops: 732  # assumed: twice fp16
bandwidth: 864GB/s
memory: 46068MiB
multiprocessors: 142  # assumed

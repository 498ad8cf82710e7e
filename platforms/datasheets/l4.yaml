# Published peaks, but for those that are marked.
version: 2
source: github.com/VladislavDuma/gpu_specs
device: NVIDIA L4
fp32_tflops: 30.3
tensor_tflops: 121  # dense fp16
tf32_tflops: 60.5  # assumed: half of fp16
fp8_tflops: 242  # assumed: twice fp16
bandwidth: 300GB/s
memory: 23034MiB
multiprocessors: 58  # assumed

# Published peaks, but for those that are marked.
version: 2
source: glennklockwood.com/garden/processors/h100
device: NVIDIA H100 SXM5 80GB
fp32_tflops: 67
tensor_tflops: 989  # dense fp16
tf32_tflops: 494.5  # assumed: half of fp16
fp8_tflops: 1978  # assumed: twice fp16
bandwidth: 3350GB/s
memory: 80GiB
multiprocessors: 132  # assumed

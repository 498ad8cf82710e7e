# Published peaks, but for those that are marked.
version: 2
source: glennklockwood.com/garden/processors/A100
device: NVIDIA A100 SXM4 80GB
fp32_tflops: 19.5
tensor_tflops: 312  # dense fp16
tf32_tflops: 156  # assumed: half of fp16
bandwidth: 2039GB/s
memory: 80GiB
multiprocessors: 108  # assumed

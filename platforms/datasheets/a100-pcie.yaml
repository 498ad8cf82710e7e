# Published peaks, but for those that are marked.
version: 2
source: github.com/winston-zhang-orz/gpu-specs, specs.md
device: NVIDIA A100 PCIe 80GB
fp32_tflops: 19.5
tensor_tflops: 312  # dense fp16
tf32_tflops: 156  # assumed: half of fp16
bandwidth: 1935GB/s
memory: 80GiB
multiprocessors: 108  # assumed

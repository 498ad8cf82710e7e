# Published peaks, but for those that are marked.
version: 2
source: github.com/winston-zhang-orz/gpu-specs, specs.md
device: NVIDIA V100 PCIe 16GB
fp32_tflops: 14.1
tensor_tflops: 112  # dense fp16
bandwidth: 900GB/s
memory: 16GiB
multiprocessors: 80  # assumed
fused_attention: false  # assumed: FlashAttention-2 needs a later GPU

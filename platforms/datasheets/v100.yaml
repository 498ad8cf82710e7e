# Published peaks, but for those that are marked.
version: 2
source: developer.nvidia.com/programming-tensor-cores-cuda-9-0, and as noted
device: NVIDIA V100 SXM2 16GB
fp32_tflops: 15.7  # 5,120 cores at 1,530 MHz, the clock in table 3 of the paper PMC10448217
tensor_tflops: 125  # dense fp16
bandwidth: 900GB/s  # the same table
memory: 16GiB
multiprocessors: 80  # assumed
fused_attention: false  # assumed: FlashAttention-2 needs a later GPU

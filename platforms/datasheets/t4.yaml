# Published peaks, but for those that are marked.
version: 2
source: sysrqmts.com/en/gpus/nvidia/tesla/t4
device: NVIDIA T4
fp32_tflops: 8.1
tensor_tflops: 65  # dense fp16
bandwidth: 320GB/s
memory: 16GB  # nvidia-smi shows 15,360 MiB
multiprocessors: 40  # assumed
fused_attention: false  # assumed: FlashAttention-2 needs a later GPU

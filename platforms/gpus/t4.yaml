# An estimate: the peaks are published, and the shares of them that kernels reach are assumed.
version: 1
source: NVIDIA's datasheet
device: NVIDIA T4
fp32_tflops: 8.1
tensor_tflops: 65  # dense fp16
bandwidth: 320GB/s
memory: 16GB

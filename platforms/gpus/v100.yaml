# An estimate: the peaks are published, and the shares of them that kernels reach are assumed.
version: 1
source: NVIDIA's datasheet
device: NVIDIA V100 SXM2 16GB
fp32_tflops: 15.7
tensor_tflops: 125  # dense fp16
bandwidth: 900GB/s
memory: 16GiB

# An estimate: the peaks are published, and the shares of them that kernels reach are assumed.
version: 1
source: glennklockwood.com/garden/processors/h100
device: NVIDIA H100 SXM5 80GB
fp32_tflops: 67
tensor_tflops: 989  # dense fp16
bandwidth: 3350GB/s
memory: 80GiB

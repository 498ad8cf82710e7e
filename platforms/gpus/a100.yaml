# An estimate: the peaks are published, and the shares of them that kernels reach are assumed.
version: 1
source: glennklockwood.com/garden/processors/A100
device: NVIDIA A100 SXM4 80GB
fp32_tflops: 19.5
tensor_tflops: 312  # dense fp16
bandwidth: 2039GB/s
memory: 80GiB

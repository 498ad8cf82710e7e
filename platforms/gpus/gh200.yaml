# An estimate: the rates of the type that it is like, scaled by these published peaks.
version: 2
source: The H100's peaks, assumed for the same chip; the memory as public tables of GPUs list it
device: NVIDIA GH200 96GB
like: h100
fp32_tflops: 67
tensor_tflops: 989  # dense fp16
bandwidth: 4000GB/s
memory: 96GiB

# An estimate: the rates of the type that it is like, scaled by these published peaks.
version: 2
source: github.com/astroC86/gpu-datasheet
device: NVIDIA H800 SXM 80GB
like: h100
fp32_tflops: 67  # assumed: the H100's, whose tensor peak it shares
tensor_tflops: 989  # dense fp16
bandwidth: 3350GB/s
memory: 80GiB

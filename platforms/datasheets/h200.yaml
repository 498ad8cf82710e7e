# Published peaks, but for those that are marked.
version: 2
source: github.com/astroC86/gpu-datasheet
device: NVIDIA H200 SXM 141GB
fp32_tflops: 67  # assumed: the H100's, whose tensor peak it shares
tensor_tflops: 989  # dense fp16
tf32_tflops: 494.5  # assumed: half of fp16
fp8_tflops: 1978  # assumed: twice fp16
bandwidth: 4800GB/s
memory: 141GiB
multiprocessors: 132  # assumed

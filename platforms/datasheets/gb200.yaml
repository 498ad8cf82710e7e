# Published peaks, but for those that are marked.
version: 2
source: glennklockwood.com/garden/processors/B200
device: NVIDIA GB200, one GPU of the superchip's two
fp32_tflops: 90
tensor_tflops: 2500  # dense fp16
tf32_tflops: 1250  # assumed: half of fp16
fp8_tflops: 5000  # assumed: twice fp16
bandwidth: 8000GB/s
memory: 192GB
multiprocessors: 152  # assumed

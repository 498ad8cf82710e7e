# Published peaks, but for those that are marked.
version: 2
source: github.com/ai-dynamo/aiconfigurator, systems/gb300.yaml
device: NVIDIA GB300, one GPU of the superchip's two
fp32_tflops: 90  # assumed: the GB200's, whose fp16 peak it shares
tensor_tflops: 2500  # dense fp16
tf32_tflops: 1250  # assumed: half of fp16
fp8_tflops: 5000  # assumed: twice fp16
bandwidth: 8000GB/s
memory: 284208MiB
multiprocessors: 152  # assumed

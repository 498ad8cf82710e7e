version: 1
device: A made-up card
fp32_tflops: 10
tensor_tflops: 100
bandwidth: 900GB/s
memory: 16GiB

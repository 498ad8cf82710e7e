# A short study for the manual's commands.
version: 1
scenario: demo
set: {stop: {steps: 50}}
variants:
  equal: {batch: static, tune: {batch.global: [512, 1024]}}
  saddle: {batch: {policy: saddle, global: 512}}
seeds: 2
keep: steps

# US dollars for one GPU for one hour. All are assumed: round figures of the order of on-demand
# cloud prices. A study's `prices`, or --price TYPE=DOLLARS, overrides them.
h200: 5
h100: 4
a100: 3
v100: 2
p100: 1.25
rtx6000: 1
a10: 1
l4: 0.75
t4: 0.5
rtx2080ti: 0.4

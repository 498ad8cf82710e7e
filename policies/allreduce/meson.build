policy_lists += {'allreduce': {
  'halving-doubling': {'sources': files('halving-doubling.c')},
  'hierarchical': {'sources': files('hierarchical.c')},
  'ring': {'sources': files('ring.c')},
  'tree': {'sources': files('tree.c')},
}}

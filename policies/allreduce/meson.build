modules = {
  'file': {'sources': files('file.c')},
  'halving-doubling': {'sources': files('halving-doubling.c')},
  'hierarchical': {'sources': files('hierarchical.c')},
  'ring': {'sources': files('ring.c')},
  'tree': {'sources': files('tree.c')},
}
subdir('nccl')
subdir('tars')
policy_lists += {'allreduce': modules}

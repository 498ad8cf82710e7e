policy_lists += {'sync': {
  'bsp': {'sources': files('bsp.c')},
}}

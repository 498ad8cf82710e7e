policy_lists += {'batch': {
  'static': {'sources': files('static.c')},
}}

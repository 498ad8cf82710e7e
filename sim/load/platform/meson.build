sim_sources += files(
  'calibrated_block.c',
  'generations.c',
  'graph_links.c',
  'graph_names.c',
  'hostlist.c',
  'link_kinds.c',
  'platform_cluster.c',
  'platform_file.c',
  'platform_graph.c',
  'profile_figures.c',
  'profile_file.c',
  'profile_parts.c',
)

sim_sources += files(
  'cells.c',
  'profile_file.c',
  'rating_lines.c',
  'ratings.c',
  'shape_block.c',
  'workload_times.c',
)

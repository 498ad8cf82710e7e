sim_sources += files(
  'backends.c',
  'cells.c',
  'factor_files.c',
  'profile_file.c',
  'rating_lines.c',
  'ratings.c',
  'shape_block.c',
  'workload_times.c',
)

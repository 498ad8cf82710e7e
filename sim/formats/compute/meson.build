sim_sources += files(
  'backends.c',
  'cells.c',
  'factor_files.c',
  'ids.c',
  'matrix_market.c',
  'profile_file.c',
  'rating_lines.c',
  'rating_reader.c',
  'ratings.c',
  'shape_block.c',
  'workload_times.c',
)

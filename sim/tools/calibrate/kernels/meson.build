sim_sources += files(
  'device_base.c',
  'kernel_files.c',
  'kernel_plot.c',
  'kernel_report.c',
  'table_fit.c',
  'timing_row.c',
  'timing_table.c',
)

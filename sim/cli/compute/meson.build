commands += {
  'sgd': files('sgd.c', 'sgd_report.c'),
  'calibrate_cpu': files('calibrate.c'),
  'calibrate_gpu': [], # in the same file
}
